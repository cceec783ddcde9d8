package engine_test

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/engine/plugins"
)

func ExampleFramework_Explain() {
	nodes := cluster.New()
	for _, cpus := range []string{"1", "4", "16"} {
		nodes.SetNode(&corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: "cpus-" + cpus},
			Status:     corev1.NodeStatus{Allocatable: corev1.ResourceList{"cpu": resource.MustParse(cpus), "pods": resource.MustParse("110")}},
		})
	}
	framework, err := engine.NewFramework(nodes, engine.Profile{Plugins: plugins.Default()})
	if err != nil {
		panic(err)
	}

	twoCPUs := corev1.ResourceRequirements{Requests: corev1.ResourceList{"cpu": resource.MustParse("2")}}
	verdict, err := framework.Explain(nodes.NewPod(&corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Resources: twoCPUs}}}}))
	if err != nil {
		panic(err)
	}
	for node, status := range verdict.Rejected {
		fmt.Println(node, "is ruled out:", status)
	}
	for _, node := range verdict.Feasible {
		fmt.Println(node, "scores", verdict.Scores[node][plugins.NodeResourcesFit], "for its room")
	}

	// Output:
	// cpus-1 is ruled out: Insufficient cpu
	// cpus-4 scores 50 for its room
	// cpus-16 scores 87 for its room
}
