package metric

// Additive lists the metrics whose value for several groups is the sum of theirs.
var Additive = []Metric{
	Requests, Failed, Attempts, EmptyAnswers, InputTokens, CacheReadTokens, CacheWriteTokens, OutputTokens, ReasoningTokens,
	CacheSaved, Replays, ReplaySaved, Retried, FailedAttempts, WastedTime, WastedInput, WastedOutput, WastedMoney, RetryWaste,
	UnpricedFailures, Cost, Unpriced,
}
