package metric

import (
	"testing"

	"github.com/hindcast/hindcast/internal/storetest"
)

func TestALoneTraceIsTimedOnItsOwnClock(t *testing.T) {
	view := storetest.View(t, "Timestamp,Elapsed time,Model,Request tokens,Response tokens,Log Type\n"+
		"100,4,a,1,30,API log\n104,6,b,1,20,API log\n")
	whole := summarise(t, view).Row(0)
	if tps, inFlight := Throughput.Of(whole), Concurrency.Of(whole); tps != 5 || inFlight != 1 {
		t.Errorf("got %v tokens a second and %v in flight; want 5 and 1", tps, inFlight)
	}
	if tps := Throughput.Of(summarise(t, view, Model).Row(0)); tps != 3 {
		t.Errorf("the first model has %v tokens a second; want 3, over the whole trace", tps)
	}
}

const twoRuns = `{"benchmarks":[
	{"id_":"a","duration":1,"metrics":{"time_to_first_token_ms":{}},"requests":{"successful":[
		{"start_time":1788256800,"end_time":1788256802,"output_tokens":10}]}},
	{"id_":"b","duration":1,"requests":{"successful":[
		{"start_time":1788256900,"end_time":1788256903,"output_tokens":40}]}}]}`

func TestThePauseBetweenRunsIsNoWallTime(t *testing.T) {
	view := storetest.View(t, twoRuns)
	if tps := Throughput.Of(summarise(t, view).Row(0)); tps != 10 {
		t.Errorf("got %v tokens a second; want 50 over 2 + 3 s", tps)
	}
}
