package metric

var quality []Metric
