// Package profile is the format of a profile: it reads one, checks it and lists its cells.
//
// # Files
//
// Files may be YAML or JSON, in UTF-8 or UTF-16, with or without a byte-order mark, with any line ends. Anchors
// and merge keys work. Unknown or duplicate keys, tabs as indentation and a second document in a profile are
// problems. Text is taken as written, so the labels 1.10 and yes need no quotes. Write whole numbers as 5000 or
// 5_000: in a list, 5,000 is two values. A file of manifests may also be a bare list, or JSON objects in a row, as
// jq prints them. Archives, rich text, web pages and Git LFS pointers are refused by name.
//
// # Scaling a described cluster
//
// In a pool with names, nodeLabels, imagesOn or pods placed with on or started, node *i* is a copy of node *i* mod
// nodes, with the same zone, labels, images and on pods. So a larger cluster keeps its shape and fullness, and a
// smaller one has the first nodes of each pool. A copy has its own name, also in each label that held the
// original's name or hostname.
//
// Host ports, volume limits and anti-affinity by hostname hold among copies as among the originals. Rules over
// wider domains do not: a zone's skew multiplies. objects are not copied, so copied pods share their claims,
// owners and budgets, and a local volume stays on its one node.
//
// # Room
//
// The cluster must hold all pods that have no lifetime, warm-up included. Of the others it must hold those that
// run at once, which is about the rate times the mean lifetime, or else they queue for room. loadgen check warns
// where it plainly cannot. That leaves out the time of pulls and starts, and at rate max it asks only that one
// such pod fits. It does not judge a trace, or a cluster that can grow.
package profile
