package schedconfig

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/engine/plugins"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

// builtinArgs has the arguments of every built-in plugin that takes any.
type builtinArgs struct {
	plugins.Args
	dynamicResources configv1.DynamicResourcesArgs
}

// of points to the named plugin's arguments, and is nil if it takes none.
func (a *builtinArgs) of(name string) runtime.Object {
	return map[string]runtime.Object{
		plugins.DefaultPreemption:               &a.DefaultPreemption,
		plugins.DynamicResources:                &a.dynamicResources,
		plugins.InterPodAffinity:                &a.InterPodAffinity,
		plugins.NodeAffinity:                    &a.NodeAffinity,
		plugins.NodeResourcesBalancedAllocation: &a.NodeResourcesBalancedAllocation,
		plugins.NodeResourcesFit:                &a.NodeResourcesFit,
		plugins.PodTopologySpread:               &a.PodTopologySpread,
		plugins.VolumeBinding:                   &a.VolumeBinding,
	}[name]
}

// decodeArgs reads the built-in plugins' arguments while their places are known, and leaves them in config as plain JSON.
func decodeArgs(root yamldoc.Value, config *configv1.KubeSchedulerConfiguration) {
	for i, profile := range config.Profiles {
		for j, plugin := range profile.PluginConfig {
			value, args := root.At(fmt.Sprintf("profiles[%d].pluginConfig[%d].args", i, j)), new(builtinArgs).of(plugin.Name)
			if args == nil || !value.Exists() {
				continue
			}
			value.Decode(args)
			expect(value.Key("apiVersion"), configv1.SchemeGroupVersion.String())
			expect(value.Key("kind"), plugin.Name+"Args")
			profile.PluginConfig[j].Args.Raw, _ = json.Marshal(args) // these types always marshal
		}
	}
}

// arguments returns the built-in plugins' arguments, and hands the caller's plugins theirs.
func (r *resolver) arguments(at string, configs []configv1.PluginConfig, own catalog) plugins.Args {
	args := builtinArgs{Args: plugins.Args{Volumes: r.host.Volumes}}
	for i, config := range configs {
		field := fmt.Sprintf("%s[%d]", at, i)
		text, err := config.Args.MarshalJSON()
		switch target := args.of(config.Name); {
		case slices.ContainsFunc(configs[:i], func(c configv1.PluginConfig) bool { return c.Name == config.Name }):
			r.refuse(field+".name", config.Name+" is configured twice; merge the two")
		case err != nil:
		case target != nil:
			if err = unmarshalStrictly(text, target); err == nil {
				r.checkArgs(field+".args.", config.Name, &args)
			}
		case upstreamPoints[config.Name] != nil:
			r.warnIf(true, field, config.Name+" takes no arguments")
		case own.find(config.Name) != nil:
			err = r.configure(field, own.find(config.Name), text)
		default:
			r.warnIf(true, field, noSuchPlugin(config.Name, newCatalog(plugins.Args{}, own)))
		}
		if err != nil {
			r.refuse(field+".args", err.Error())
		}
	}
	return args.Args
}

func unmarshalStrictly(text []byte, into runtime.Object) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

// configure tries the arguments on one instance of the caller's plugin, and has them passed to each later one.
func (r *resolver) configure(field string, e *entry, args []byte) error {
	construct := e.spec.New
	trial, takesArgs := construct(cluster.New()).(plugins.Configurable)
	if !takesArgs {
		r.warnIf(true, field, e.name+" has no Configure method")
		return nil
	}
	e.spec.New = func(c *cluster.Cluster) engine.Plugin {
		plugin := construct(c)
		if configurable, ok := plugin.(plugins.Configurable); ok {
			_ = configurable.Configure(args) // as on the trial, whose error stops the start
		}
		return plugin
	}
	return trial.Configure(args)
}
