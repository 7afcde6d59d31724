package storage

import (
	"context"
	"errors"
)

// ErrOffline is the failure to look at an input in an Offline context.
var ErrOffline = errors.New("only plain files on this machine are looked at here")

type offlineKey struct{}

// Offline returns a context in which no connection is opened, and no stream is read.
func Offline(ctx context.Context) context.Context { return context.WithValue(ctx, offlineKey{}, true) }

// IsOffline reports whether a context comes from Offline.
func IsOffline(ctx context.Context) bool { return ctx.Value(offlineKey{}) != nil }
