// Package simfeed is a simulated provider of the native feed, for the demo,
// end-to-end tests and load benchmarks. It shares no code with the decoder, so
// that one mistake cannot hide in both.
//
// It has three layers, each usable without those after it:
//
//   - [World] holds the markets, writes their messages and knows the truth.
//   - [Feed] passes a world's messages through faults.
//   - [Server] runs a feed against the clock, over TCP and WebSocket.
//
// A second provider of the same matches comes from [World.Rival] or [Server.Rival].
//
// [WriteBetfairDownload] makes up a file of Betfair's historical data, for the manual's examples.
//
// World and Feed do no I/O and read no clock: the same seed, calls and times
// give the same bytes. Every message that they write ends in a newline.
package simfeed
