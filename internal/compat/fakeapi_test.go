package compat

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/podstorm/podstorm/internal/apiserver"
	"github.com/podstorm/podstorm/internal/cli"
)

// fakeapi-objects.json is what kubectl got of every kind, just before the server was stopped.
func TestDataFoldersServeEveryObjectAndTakeWrites(t *testing.T) {
	eachFormat(t, func(t *testing.T, dir string) {
		data := filepath.Join(dir, "data")
		unpack(t, read(t, dir, "fakeapi.tar.gz"), data)
		var stored unstructured.UnstructuredList
		must(t, stored.UnmarshalJSON(read(t, dir, "fakeapi-objects.json")))

		server := serve(t, data)
		var newest uint64
		var pod *unstructured.Unstructured
		for _, object := range stored.Items {
			newest = max(newest, versionOf(t, &object))
			if server.wantServed(&object); object.GetKind() == "Pod" && object.GetName() == "db" {
				pod = object.DeepCopy()
			}
		}
		if _, err := server.resourceOf(pod).Get(t.Context(), "deleted", metav1.GetOptions{}); !apierrors.IsNotFound(err) {
			t.Errorf("the deleted pod gives %v", err)
		}

		pod.SetName("new")
		pod.SetUID("")
		pod.SetResourceVersion("")
		unstructured.RemoveNestedField(pod.Object, "status")
		unstructured.RemoveNestedField(pod.Object, "spec", "nodeName")
		created, err := server.resourceOf(pod).Create(t.Context(), pod, metav1.CreateOptions{})
		must(t, err)
		if version := versionOf(t, created); version <= newest {
			t.Errorf("the new pod has version %d, after %d", version, newest)
		}
		server.stop()

		server = serve(t, data)
		for _, object := range append(stored.Items, *created) {
			server.wantServed(&object)
		}
	})
}

type server struct {
	t      *testing.T
	client *dynamic.DynamicClient
	stop   func()
}

func serve(t *testing.T, data string) server {
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	// A client of the earlier version holds these, and must still get in. They guard nothing but this fixture.
	var old struct{ Certificate, Token string }
	must(t, json.Unmarshal(read(t, data, "credentials.json"), &old))

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		cmd := apiserver.Command()
		cmd.SetErr(t.Output())
		cli.Execute(ctx, cmd, []string{"--data-dir", data, "--kubeconfig-out", kubeconfig})
	}()
	stop := sync.OnceFunc(func() { cancel(); <-ended })
	t.Cleanup(stop)
	for {
		select {
		case <-ended:
			t.Fatal("fakeapi did not start")
		case <-time.After(20 * time.Millisecond):
		}
		if written, err := clientcmd.BuildConfigFromFlags("", kubeconfig); err == nil {
			client, err := dynamic.NewForConfig(&rest.Config{Host: written.Host, BearerToken: old.Token, QPS: -1, Transport: trusting(t, old.Certificate)})
			must(t, err)
			return server{t, client, stop}
		}
	}
}

// trusting sets its clock by the certificate, so that the fixture never expires.
func trusting(t *testing.T, certificatePEM string) *http.Transport {
	block, _ := pem.Decode([]byte(certificatePEM))
	certificate, err := x509.ParseCertificate(block.Bytes)
	must(t, err)
	roots := x509.NewCertPool()
	roots.AddCert(certificate)
	return &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, Time: func() time.Time { return certificate.NotBefore }}}
}

func (s server) resourceOf(object *unstructured.Unstructured) dynamic.ResourceInterface {
	resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
	return s.client.Resource(resource).Namespace(object.GetNamespace())
}

func (s server) wantServed(object *unstructured.Unstructured) {
	s.t.Helper()
	got, err := s.resourceOf(object).Get(s.t.Context(), object.GetName(), metav1.GetOptions{})
	must(s.t, err)
	// A later controller may add to an object, and so renumber it.
	got.SetResourceVersion(object.GetResourceVersion())
	before, beforeErr := object.MarshalJSON()
	after, afterErr := got.MarshalJSON()
	must(s.t, errors.Join(beforeErr, afterErr))
	wantKept(s.t, object.GetKind()+"/"+object.GetName(), before, after)
}

func versionOf(t *testing.T, object metav1.Object) uint64 {
	version, err := strconv.ParseUint(object.GetResourceVersion(), 10, 64)
	must(t, err)
	return version
}

func unpack(t *testing.T, archive []byte, dir string) {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	must(t, err)
	for files := tar.NewReader(unzipped); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return
		}
		must(t, err)
		if path := filepath.Join(dir, header.Name); header.Typeflag == tar.TypeReg {
			must(t, os.MkdirAll(filepath.Dir(path), 0o700))
			file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o600)
			must(t, err)
			_, err = io.Copy(file, files)
			must(t, errors.Join(err, file.Close()))
		}
	}
}
