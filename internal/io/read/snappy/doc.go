// Package snappy decodes Snappy blocks.
//
// A column of numbers packs into literals and copies of a few bytes each, in an order that no processor can predict.
// The library branches on each one's kind; on amd64 this package treats both alike, as a move of 16 bytes or more.
package snappy
