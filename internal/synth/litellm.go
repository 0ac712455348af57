package synth

import (
	"cmp"
	"fmt"
	"io"
	"iter"
	"net/http"
	"strconv"
	"strings"
)

// LiteLLMOptions adjusts WriteLiteLLM.
type LiteLLMOptions struct {
	// BytesPerToken adds prompts and replies of filler text. Real ones have about 4.
	BytesPerToken int
	// MaxText cuts each prompt and reply to so many bytes, unless it is 0.
	MaxText int
}

// WriteLiteLLM writes a StandardLoggingPayload for each attempt, one to a line.
// The attempts of a call share trace_id, and the calls of a session session_id.
func WriteLiteLLM(w io.Writer, calls iter.Seq[Call], options LiteLLMOptions) error {
	var filler string
	text := func(tokens int) string {
		size := tokens * options.BytesPerToken
		if options.MaxText > 0 {
			size = min(size, options.MaxText)
		}
		if len(filler) < size {
			filler = strings.Repeat(fillerLine, 2*size/len(fillerLine)+1)
		}
		return filler[:size]
	}
	return writeLines(w, calls, func(call Call) []payload {
		payloads := make([]payload, len(call.Attempts))
		for i := range payloads {
			p := newPayload(call, i)
			if options.BytesPerToken > 0 {
				// An attempt that was refused counts no tokens, but carried the same prompt.
				p.Messages = []message{{"user", text(cmp.Or(p.PromptTokens, call.Last().Input))}}
				p.Response = &response{[]choice{{message{"assistant", text(p.CompletionTokens)}}}}
			}
			payloads[i] = p
		}
		return payloads
	})
}

// fillerLine has the escapes that slow a JSON reader.
const fillerLine = "This synthetic text stands in for a message. It has \"quotes\", {braces}, a \\ and a line end.\n"

type payload struct {
	ID                  string    `json:"id"`
	TraceID             string    `json:"trace_id"`
	SessionID           string    `json:"session_id,omitempty"`
	CallType            string    `json:"call_type"`
	Status              string    `json:"status"`
	Stream              *bool     `json:"stream"` // null unless a stream completed
	CacheHit            bool      `json:"cache_hit"`
	Model               string    `json:"model"`
	ModelGroup          string    `json:"model_group"`
	Provider            string    `json:"custom_llm_provider"`
	StartTime           float64   `json:"startTime"`
	CompletionStartTime float64   `json:"completionStartTime"`
	EndTime             float64   `json:"endTime"`
	PromptTokens        int       `json:"prompt_tokens"`
	CompletionTokens    int       `json:"completion_tokens"`
	TotalTokens         int       `json:"total_tokens"`
	ResponseCost        float64   `json:"response_cost"`
	SavedCacheCost      float64   `json:"saved_cache_cost"`
	Messages            []message `json:"messages,omitempty"`
	Response            *response `json:"response,omitempty"`
	Metadata            struct {
		KeyAlias  string      `json:"user_api_key_alias"`
		TeamAlias string      `json:"user_api_key_team_alias"`
		UserID    string      `json:"user_api_key_user_id"`
		Usage     usageObject `json:"usage_object,omitzero"`
	} `json:"metadata"`
	HiddenParams struct {
		OverheadMS float64 `json:"litellm_overhead_time_ms"`
	} `json:"hidden_params"`
	Error struct {
		Code  string `json:"error_code"`
		Class string `json:"error_class"`
	} `json:"error_information"`
}

type usageObject struct {
	PromptTokens     int `json:"prompt_tokens"`
	CompletionTokens int `json:"completion_tokens"`
	Details          struct {
		CachedTokens int `json:"cached_tokens"`
	} `json:"prompt_tokens_details"`
	CacheCreationTokens int `json:"cache_creation_input_tokens,omitempty"`
}

type (
	response struct {
		Choices []choice `json:"choices"`
	}
	choice struct {
		Message message `json:"message"`
	}
	message struct {
		Role    string `json:"role"`
		Content string `json:"content"`
	}
)

var errorClasses = map[int]string{
	http.StatusBadRequest:         "BadRequestError",
	http.StatusRequestTimeout:     "Timeout",
	http.StatusTooManyRequests:    "RateLimitError",
	http.StatusServiceUnavailable: "ServiceUnavailableError",
}

func newPayload(call Call, attempt int) payload {
	a, id := call.Attempts[attempt], call.ID
	p := payload{
		ID:        fmt.Sprintf("chatcmpl-%s%d", id[:16], attempt),
		TraceID:   strings.Join([]string{id[:8], id[8:12], id[12:16], id[16:20], id[20:]}, "-"),
		SessionID: call.Session, CallType: "acompletion", Status: "success", CacheHit: call.CacheHit,
		Model: a.Model, ModelGroup: a.Model, Provider: a.Provider,
		StartTime: epochSeconds(a.Start), CompletionStartTime: epochSeconds(a.End()), EndTime: epochSeconds(a.End()),
		ResponseCost: a.Cost.USD(),
	}
	p.Metadata.KeyAlias, p.Metadata.TeamAlias, p.Metadata.UserID = call.Team+"-key", call.Team, call.User
	p.HiddenParams.OverheadMS = milliseconds(a.Overhead)

	tokens := a.Tokens
	switch {
	case !a.OK():
		p.Status, p.Error.Code, p.Error.Class = "failure", strconv.Itoa(a.Status), errorClasses[a.Status]
	case call.CacheHit:
		tokens = call.Replayed
		p.ID += fmt.Sprintf("_cache_hit%.6f", p.StartTime)
		p.SavedCacheCost = models[a.Model].cost(tokens).USD()
	case call.Streamed:
		p.Stream, p.CompletionStartTime = new(true), epochSeconds(a.Start.Add(a.TTFT()))
	}
	p.PromptTokens, p.CompletionTokens, p.TotalTokens = tokens.Input, tokens.Output, tokens.Input+tokens.Output
	p.Metadata.Usage = usageObject{PromptTokens: tokens.Input, CompletionTokens: tokens.Output, CacheCreationTokens: tokens.CacheWrite}
	p.Metadata.Usage.Details.CachedTokens = tokens.CacheRead
	return p
}
