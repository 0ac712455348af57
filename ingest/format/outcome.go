package format

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/hindcast/hindcast/internal/delimited"
	"github.com/hindcast/hindcast/internal/request"
)

var errStatus = errors.New("its status is neither an HTTP status nor a known word such as ok, error or timeout")

// finishOutcome combines whatever the entry says about how it ended. Any sign
// of failure counts, since a stream can break after status 200.
func (d *draft) finishOutcome() error {
	word := d.texts[status]
	code, coded := parseStatus(word)
	if coded {
		word = ""
	} else {
		code, coded = parseStatus(d.texts[httpStatus])
	}
	var byCode, byWord, byError request.Outcome
	if coded {
		byCode = request.OutcomeOf(code)
		if code >= 100 {
			d.HTTPStatus = request.Some(int32(code))
		}
	}
	if word != "" {
		var ok bool
		if byWord, ok = outcomeOfWord(word); !ok {
			return errStatus
		}
	}
	if text := d.texts[errorText]; text != "" && strings.Trim(text, "{}[] \t\r\n") != "" {
		if failed, ok := parseBool(text); failed || !ok {
			byError = classOf(text)
		}
	}
	d.Outcome = mostTelling(byCode, byWord, byError)
	if hit, _ := parseBool(d.texts[replayed]); hit && !d.Outcome.Failed() {
		d.Outcome = request.Replayed
	}
	return nil
}

// mostTelling prefers a timeout, which gateways report under many statuses, then
// any other class of error, then an error without a class.
func mostTelling(outcomes ...request.Outcome) request.Outcome {
	rank := func(o request.Outcome) int {
		switch {
		case o == request.TimedOut:
			return 4
		case o == request.OtherError:
			return 2
		case o.Failed():
			return 3
		}
		return min(int(o), 1)
	}
	best := request.Unstated
	for _, outcome := range outcomes {
		if rank(outcome) > rank(best) {
			best = outcome
		}
	}
	return best
}

// parseStatus reads "429", "429.0" and "429 Too Many Requests". Clients write 0
// or -1 when no response came; 1 is no status, and could mean either.
func parseStatus(text string) (code int, ok bool) {
	if text == "" || text[0] > '9' {
		return 0, false
	}
	digits, _, _ := strings.Cut(strings.TrimSuffix(text, ".0"), " ")
	code, err := strconv.Atoi(digits)
	return code, err == nil && (code <= 0 || code >= 100 && code < 1000)
}

func outcomeOfWord(word string) (request.Outcome, bool) {
	switch key := delimited.Key(word); key {
	case "ok", "success", "successful", "succeeded", "completed", "complete", "done", "finished", "answered",
		"stop", "length", "toolcalls", "endturn", "成功":
		return request.Answered, true
	case "cachehit", "cached", "responsecache":
		return request.Replayed, true
	case "cutoff":
		return request.CutOff, true
	case "unstated", "unknown":
		return request.Unstated, true
	default:
		class := classOf(word)
		return class, class != request.OtherError || containsAny(key, "err", "fail", "exception", "失败", "错误")
	}
}

// classOf sorts an error by its text.
func classOf(text string) request.Outcome {
	if code, ok := parseStatus(text); ok && code >= 400 {
		return request.OutcomeOf(code)
	}
	// A traceback names its error last; the lines above name every function on the way.
	if text = strings.TrimSpace(text); !strings.HasSuffix(text, "}") {
		text = text[strings.LastIndexByte(text, '\n')+1:]
	}
	key := delimited.Key(text)
	match := func(class request.Outcome, words ...string) request.Outcome {
		if containsAny(key, words...) {
			return class
		}
		return request.Unstated
	}
	return cmp.Or(
		match(request.RateLimited, "ratelimit", "toomanyrequests", "throttl", "resourceexhausted", "限流"),
		match(request.TimedOut, "timeout", "timedout", "deadline", "超时"),
		match(request.Cancelled, "cancel", "abort", "clientgone", "clientclosed", "clientdisconnect"),
		match(request.ServerError, "servererror", "unavailable", "overloaded", "badgateway"),
		match(request.Unreachable, "connectionrefused", "cannotconnect", "connecterror", "unreachable", "nosuchhost"),
		match(request.ClientError, "badrequest", "invalidrequest", "unauthorized", "authentication", "forbidden",
			"permission", "notfound", "contextwindow", "contextlength", "unprocessable", "validationexception"),
		request.OtherError)
}

func containsAny(text string, words ...string) bool {
	for _, word := range words {
		if strings.Contains(text, word) {
			return true
		}
	}
	return false
}
