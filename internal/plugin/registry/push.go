package registry

import (
	"bytes"
	"context"
	"fmt"

	"github.com/opencontainers/image-spec/specs-go"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/registry/remote"

	"github.com/elfhost/elfhost/internal/text/stablejson"
)

// Push uploads a plugin and returns a reference that pins it by digest. Nothing in the manifest
// depends on the time, so the same plugin always gets the same digest.
func (c Client) Push(ctx context.Context, reference string, wasm []byte, name, version string) (string, error) {
	repository, err := c.open(reference)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	manifest, err := push(ctx, repository, wasm, name, version)
	if err != nil {
		return "", fmt.Errorf("pushing to %s: %w", reference, explain(err, repository))
	}
	pinned := repository.Reference
	pinned.Reference = manifest.Digest.String()
	return scheme + pinned.String(), nil
}

// push builds the manifest itself: the library's packing code compiles a large pattern at
// start-up, which every hook would pay for.
func push(ctx context.Context, repository *remote.Repository, wasm []byte, name, version string) (ocispec.Descriptor, error) {
	layer, err := pushBlob(ctx, repository, layerType, wasm)
	if err != nil {
		return ocispec.Descriptor{}, err
	}
	layer.Annotations = map[string]string{ocispec.AnnotationTitle: name + ".wasm"}
	config, err := pushBlob(ctx, repository, configType, fmt.Appendf(nil, `{"architecture":"wasm","os":"wasip1","layerDigests":[%q]}`, layer.Digest))
	if err != nil {
		return ocispec.Descriptor{}, err
	}
	text, err := stablejson.Marshal(ocispec.Manifest{
		Versioned:   specs.Versioned{SchemaVersion: 2},
		MediaType:   ocispec.MediaTypeImageManifest,
		Config:      config,
		Layers:      []ocispec.Descriptor{layer},
		Annotations: map[string]string{ocispec.AnnotationTitle: name, ocispec.AnnotationVersion: version},
	})
	if err != nil {
		return ocispec.Descriptor{}, err
	}
	manifest := content.NewDescriptorFromBytes(ocispec.MediaTypeImageManifest, text)
	return manifest, repository.PushReference(ctx, manifest, bytes.NewReader(text), repository.Reference.Reference)
}

func pushBlob(ctx context.Context, repository *remote.Repository, mediaType string, data []byte) (ocispec.Descriptor, error) {
	blob := content.NewDescriptorFromBytes(mediaType, data)
	return blob, repository.Push(ctx, blob, bytes.NewReader(data))
}
