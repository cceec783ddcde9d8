// Package capacity searches for the highest arrival rate that holds a latency objective, and says how sure it is.
//
// # Trials
//
// A trial is one cell at a fixed rate, on a fresh cluster, after a warm-up of its resident pods. It lasts --trial,
// or until it has offered 299 pods (2,995 for p999, and at least ten bursts) if that is longer.
//
//   - It held if it met the objective, bound every pod that is expected to bind and was not saturated. A trial of
//     2 s shows a backlog that grows by about 3% of the rate, one of 3 s by 2%, and one of 5 s or more by 1%. What
//     takes longer than a trial to show, such as a leak, needs a longer --trial.
//   - It missed otherwise, and also at any rate above the client limit of a scheduler that makes a request for
//     each binding: a short trial could live off the client's burst. An overloaded trial is given up after
//     load.drain, which defaults here to twice --trial (at least 5 s) plus twice the objective.
//   - It is void if it was invalid for another reason, or missed with a bottleneck in the harness: the generator,
//     the bus, the machine's CPU, or fakeapi and its etcd. Void trials at the edge turn the answer into "at
//     least".
//
// # Resident pods
//
// A fuller cluster can be much slower, most of all with rules between pods, so the answer always states its
// fullness or its resident pods. Those are the warm-up's, and come on top of cluster.placed. Without a fullness,
// the warm-up is raised to the pods that the profile would have offered:
//
//   - At most 1,000, since they arrive at the trial's rate. For more, set load.warmup and allow for it in
//     --budget, or give --fullness.
//   - Halved until twice as many would fit the smallest cluster.
//   - With required pod affinity or anti-affinity, host ports or claims, at most half of the profile's pods,
//     scaled down with the cluster.
//
// With a fullness, even 0, the warm-up is load.warmup. It is never under 10 pods.
//
// # The search
//
// The capacity is the rate at which half of all trials hold. The bounds assume that a trial's chance of holding is
// at least a half below the capacity and at most a half above, whatever came before.
//
// A short cell at rate max gives the first guess. The search steps up or down and then halves, until the rates on
// both sides of the edge are within 12%. It then repeats trials a little below and above, and bets on each outcome
// beforehand. A rate is ruled out as the capacity once the bets against it have multiplied their stake by ten,
// which takes four wins in a row. A lost bet costs about three more, and moves the next trials further out. A
// steady system takes about 14 trials and gives bounds about 15% apart; a noisy one takes more, and gives wider
// ones. Settings take turns, so a slow minute is shared among them.
//
// No trial starts that would offer pods past the budget, but each setting's first cell always runs. The highest
// rate is a million pods a trial. The search is undecided if the budget ended, the harness gave out at the lowest
// rate, the trials contradict each other, one is missing, or the audit found a violation. With several settings,
// none at any decides the exit code, and then undecided.
package capacity
