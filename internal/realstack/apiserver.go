// Package realstack runs Kubernetes' own API server and scheduler on loopback,
// for tests and benchmarks to compare against.
package realstack

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/keyutil"

	"github.com/podstorm/podstorm/internal/etcd"
	"github.com/podstorm/podstorm/internal/testpeer"
)

const noControllers = "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition"

// Cluster is a kube-apiserver on its own etcd, with no controllers.
type Cluster struct {
	// REST speaks protobuf, without a rate limit.
	REST       *rest.Config
	Client     *kubernetes.Clientset
	Kubeconfig string

	dir, etcd string
	server    *peer
}

// Start returns an empty cluster, which lasts as long as the test. It has no admission that needs controllers.
func Start(tb testing.TB) *Cluster {
	tb.Helper()
	return start(tb, "", noControllers)
}

// StartOn is Start with the etcd at endpoint, in place of one in this process.
func StartOn(tb testing.TB, endpoint string) *Cluster {
	tb.Helper()
	return start(tb, endpoint, noControllers)
}

// PID is that of kube-apiserver.
func (c *Cluster) PID() int { return c.server.cmd.Process.Pid }

// Stop ends kube-apiserver before the test does, which then shows its log only for a failure so far.
func (c *Cluster) Stop(tb testing.TB) { c.server.finish(tb) }

// StartStock is Start with the admission and the role-based access of a real cluster.
func StartStock(tb testing.TB) *Cluster {
	tb.Helper()
	return start(tb, "", "--authorization-mode=RBAC")
}

// StartControllers runs kube-controller-manager until the end of the test, and waits until it is at work.
func (c *Cluster) StartControllers(tb testing.TB) {
	tb.Helper()
	manager := launch(tb, nil, testpeer.Find(tb, "kube-controller-manager"), "--kubeconfig="+c.Kubeconfig, "--secure-port=0", "--leader-elect=false",
		"--flex-volume-plugin-dir="+filepath.Join(c.dir, "plugins"), "--kube-api-qps=200", "--kube-api-burst=200")
	manager.await(tb, func() bool {
		_, err := c.Client.CoreV1().ServiceAccounts(metav1.NamespaceDefault).Get(tb.Context(), "default", metav1.GetOptions{})
		return err == nil
	})
}

func start(tb testing.TB, endpoint, flag string) *Cluster {
	tb.Helper()
	binary := testpeer.Find(tb, "kube-apiserver")
	// The name of tb.TempDir is too long for a socket.
	dir, err := os.MkdirTemp("", "stack")
	must(tb, err)
	tb.Cleanup(func() { _ = os.RemoveAll(dir) })
	c := &Cluster{dir: dir, etcd: endpoint, Kubeconfig: filepath.Join(dir, "kubeconfig")}

	if endpoint == "" {
		socket := filepath.Join(dir, "etcd.sock")
		store, err := etcd.Start(tb.Context(), filepath.Join(dir, "etcd"), socket)
		must(tb, err)
		tb.Cleanup(func() { _ = store.Close() })
		c.etcd = "unix://" + socket
	}

	token, port, key := rand.Text(), freePort(tb), c.write(tb, "service-account.key", signingKey(tb))
	c.server = launch(tb, nil, binary, "--etcd-servers="+c.etcd, "--cert-dir="+dir,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port="+port,
		"--token-auth-file="+c.write(tb, "tokens.csv", []byte(token+",admin,admin,system:masters\n")),
		"--service-account-key-file="+key, "--service-account-signing-key-file="+key, "--service-account-issuer=realstack",
		"--service-cluster-ip-range=10.0.0.0/16", "--endpoint-reconciler-type=none", flag)
	c.connect(tb, "https://127.0.0.1:"+port, token)
	c.server.await(tb, func() bool {
		return c.Client.RESTClient().Get().AbsPath("/readyz").Timeout(5*time.Second).Do(tb.Context()).Error() == nil
	})
	return c
}

func (c *Cluster) connect(tb testing.TB, host, token string) {
	must(tb, clientcmd.WriteToFile(clientcmdapi.Config{
		// The server makes its certificate only as it starts.
		Clusters:       map[string]*clientcmdapi.Cluster{"real": {Server: host, InsecureSkipTLSVerify: true}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"real": {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{"real": {Cluster: "real", AuthInfo: "real"}},
		CurrentContext: "real",
	}, c.Kubeconfig))
	var err error
	c.REST, err = clientcmd.BuildConfigFromFlags("", c.Kubeconfig)
	must(tb, err)
	c.REST.QPS, c.REST.ContentType, c.REST.WarningHandler = -1, runtime.ContentTypeProtobuf, rest.NoWarnings{}
	c.Client, err = kubernetes.NewForConfig(c.REST)
	must(tb, err)
}

func (c *Cluster) write(tb testing.TB, name string, content []byte) (path string) {
	path = filepath.Join(c.dir, name)
	must(tb, os.WriteFile(path, content, 0o600))
	return path
}

func signingKey(tb testing.TB) []byte {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(tb, err)
	pem, err := keyutil.MarshalPrivateKeyToPEM(key)
	must(tb, err)
	return pem
}

func freePort(tb testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(tb, err)
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
