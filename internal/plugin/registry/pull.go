package registry

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/registry/remote"
)

// maxManifest is a hundred times what a manifest of one layer takes.
const maxManifest = 64 << 10

// Pull downloads a plugin and checks it against its digest. One of more than limit bytes is
// refused before it is downloaded.
func (c Client) Pull(ctx context.Context, reference string, limit int) ([]byte, error) {
	repository, err := c.open(reference)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	wasm, err := pull(ctx, repository, int64(limit))
	if err != nil {
		return nil, fmt.Errorf("pulling %s: %w", reference, explain(err, repository))
	}
	return wasm, nil
}

func pull(ctx context.Context, repository *remote.Repository, limit int64) ([]byte, error) {
	manifest, err := fetchManifest(ctx, repository)
	if err != nil {
		return nil, err
	}
	if manifest.Config.MediaType != configType {
		return nil, fmt.Errorf("it is not a Wasm artifact: its config has the type %.80q", manifest.Config.MediaType)
	}
	if len(manifest.Layers) != 1 || manifest.Layers[0].MediaType != layerType {
		return nil, fmt.Errorf("a plugin is exactly one layer of type %s", layerType)
	}
	layer := manifest.Layers[0]
	if layer.Size > limit {
		return nil, fmt.Errorf("the module is too large: %d bytes, and the limit is %d", layer.Size, limit)
	}
	if err := layer.Digest.Validate(); err != nil {
		return nil, err
	}
	return content.FetchAll(ctx, repository, layer)
}

func fetchManifest(ctx context.Context, repository *remote.Repository) (*ocispec.Manifest, error) {
	descriptor, body, err := repository.FetchReference(ctx, repository.Reference.Reference)
	if err != nil {
		return nil, err
	}
	defer func() { _ = body.Close() }()
	if descriptor.Size > maxManifest {
		return nil, fmt.Errorf("the manifest is too large: %d bytes, and the limit is %d", descriptor.Size, maxManifest)
	}
	text, err := content.ReadAll(body, descriptor)
	if err != nil {
		return nil, err
	}
	var manifest ocispec.Manifest
	if err := json.Unmarshal(text, &manifest); err != nil {
		return nil, fmt.Errorf("the manifest is not valid: %w", err)
	}
	return &manifest, nil
}
