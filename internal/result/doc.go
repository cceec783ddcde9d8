// Package result is the format of a result folder, and its reader and writer.
//
// Each cell is synced in a hidden folder and then renamed, so it appears whole or not at all. Files may be UTF-8
// or UTF-16, with a byte-order mark or CRLF. The reader leaves a cell out, and names it, if:
//
//   - one of its files is missing, cut short or malformed;
//   - it is valid and contradicts itself: its pods do not add up, podsPerSecond is not bound pods over seconds, or
//     a percentile differs from its histogram;
//   - the run did not plan it, or it is from a run of another profile.
//
// Nothing is read if run.json is missing or damaged, or has a newer formatVersion.
package result
