package format

import "github.com/hindcast/hindcast/internal/request"

const claudeSpanName = "claude_code.llm_request"

// claudeSpan is the dialect of Claude Code's spans. Its keys are bare words that
// mean other things elsewhere, so it applies only to spans of that name.
var claudeSpan = describePart([]rule{
	model.from("model"),
	responseID.from("request_id"),
	uncachedInput.from("input_tokens"),
	cacheRead.from("cache_read_tokens"),
	cacheWrite.from("cache_creation_tokens"),
	output.from("output_tokens"),
	ttft.in(milliseconds, "ttft_ms"),
	attempt.from("attempt"),
	httpStatus.from("status_code"),
	errorText.from("error"),
	tier.from("speed"),
}, "success")

func (p *Parser) fillClaudeSpan() error {
	var own row
	own.reset(claudeSpan())
	for _, key := range own.paths {
		own.values[own.slot(key)] = p.row.value(key)
	}
	err := p.draft.fill(&own, p.spelling)
	p.draft.setSuccess(own.text("success"))
	return err
}

// addClaudeSpanRetry follows a span that covers several attempts with the POST
// of its last, so that assembly sets the earlier ones apart as time spent retrying.
func (p *Parser) addClaudeSpanRetry(sp *span) {
	call := &p.out.Records[len(p.out.Records)-1]
	if call.Number.OrZero() <= 1 {
		return
	}
	began, _ := parseInstant(sp.lastAttempt, p.spelling) // unknown if unreadable
	waited, length := began.Minus(call.Start), call.End().Minus(began)
	if !waited.Known() || !length.Known() {
		return
	}
	if fromStart := call.FirstToken.Plus(waited); call.Duration.Minus(fromStart).Known() {
		call.FirstToken = fromStart // it was timed from the last attempt
	}
	post := request.Record{Origin: call.Origin, Role: request.HTTPSpan, Trace: call.Trace, Parent: call.Span}
	post.Span = fingerprint("retry", int64(call.Span))[0]
	post.Key = [2]uint64{post.Span, post.Trace}
	post.Start, post.Duration, post.Dated, post.Number = began, length, true, call.Number
	p.out.Records = append(p.out.Records, post)
}
