// Package jsbridge is the Go side of the boundary to JavaScript. The other side
// is src/engine. It moves bytes, in bulk, to and from core/service.
package jsbridge
