package format

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/hindcast/hindcast/ingest/jsonscan"
	"github.com/hindcast/hindcast/internal/request"
)

// Attributes that say what kind of span this is, or how to read it.
const (
	operationName     = "gen_ai.operation.name"
	openInferenceKind = "openinference.span.kind"
	traceloopKind     = "traceloop.span.kind"
	requestType       = "llm.request.type"
	httpMethod        = "http.request.method"
	oldHTTPMethod     = "http.method"
	resendCount       = "http.request.resend_count"
	exceptionType     = "exception.type"
	serviceName       = "service.name"
	sdkName           = "telemetry.sdk.name"
	sglangModule      = "module"
	serverDuration    = "gen_ai.latency.e2e"
	serverTTFT        = "gen_ai.latency.time_to_first_token"
	liteLLMCacheKey   = "hidden_params/cache_key"

	liteLLMUsageRepr = "metadata.usage_object"
	choiceCount      = "gen_ai.request.choice.count"
	sequenceCount    = "gen_ai.usage.num_sequences"
	vercelAnthropic  = "ai.response.providerMetadata/anthropic"
	vercelRawInput   = vercelAnthropic + "/usage/input_tokens"
	vercelCacheRead  = "ai.usage.inputTokenDetails.cacheReadTokens"

	sglangQueueSpan = "prefill_waiting"
)

var (
	inputKeys = []string{
		"gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt",
		"ai.usage.inputTokens", "ai.usage.promptTokens", "ai.usage.tokens",
	}
	outputKeys = []string{
		"gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion",
		"ai.usage.outputTokens", "ai.usage.completionTokens",
	}
	modelKeys = []string{
		"hidden_params/litellm_model_name", "gen_ai.response.model", "llm.model_name", "embedding.model_name",
		"gen_ai.request.model", "ai.response.model", "ai.model.id",
	}
)

// spanMapping holds every dialect's attributes. Libraries mix them freely, and
// no two give one key different meanings, so there is no need to tell them apart.
var spanMapping = sync.OnceValue(func() *mapping {
	return newMapping(slices.Concat([]rule{
		model.from(modelKeys...),
		provider.from("gen_ai.provider.name", "llm.provider", "gen_ai.system", "llm.system", "ai.model.provider"),
		team.from("team", "team.name", "team.id", "metadata.user_api_key_team_alias", "metadata.user_api_key_team_id"),
		user.from("user.id", "enduser.id", "gen_ai.request.user", "metadata.user_api_key_user_id", "llm.user",
			"langfuse.user.id", "ai.telemetry.metadata.userId", "traceloop.association.properties.user_id"),
		keyAlias.from("metadata.user_api_key_alias"),
		session.from("gen_ai.conversation.id", "session.id",
			"langfuse.session.id", "ai.telemetry.metadata.sessionId", "traceloop.association.properties.session_id"),
		service.from(serviceName),
		responseID.from("gen_ai.response.id", "ai.response.id", "gen_ai.request.id"),

		input.from(inputKeys...),
		output.from(outputKeys...),
		cacheRead.from("gen_ai.usage.cache_read.input_tokens", "gen_ai.usage.cache_read_input_tokens",
			"llm.token_count.prompt_details.cache_read", "gen_ai.usage.prompt_tokens_details.cached_tokens",
			vercelCacheRead, "ai.usage.cachedInputTokens", vercelAnthropic+"/usage/cache_read_input_tokens",
			"gen_ai.usage.cached_tokens"),
		cacheWrite.from("gen_ai.usage.cache_creation.input_tokens", "gen_ai.usage.cache_write.input_tokens",
			"gen_ai.usage.cache_creation_input_tokens", "llm.token_count.prompt_details.cache_write",
			"gen_ai.usage.prompt_tokens_details.cache_creation_tokens", "ai.usage.inputTokenDetails.cacheWriteTokens",
			vercelAnthropic+"/cacheCreationInputTokens", vercelAnthropic+"/usage/cache_creation_input_tokens"),
		cacheWrite1h.from(vercelAnthropic + "/usage/cache_creation/ephemeral_1h_input_tokens"),
		reasoning.from("gen_ai.usage.reasoning.output_tokens", "gen_ai.usage.reasoning_tokens", "llm.usage.reasoning_tokens",
			"llm.token_count.completion_details.reasoning", "gen_ai.usage.completion_tokens_details.reasoning_tokens",
			"ai.usage.outputTokenDetails.reasoningTokens", "ai.usage.reasoningTokens"),
		total.from("gen_ai.usage.total_tokens", "llm.usage.total_tokens", "llm.token_count.total", "ai.usage.totalTokens"),
		cost.in(dollars, "llm.cost.total", "gen_ai.usage.cost", "gen_ai.cost.total_cost", "litellm.cost.total", "operation.cost"),
		tier.from("openai.response.service_tier", "gen_ai.openai.response.service_tier"),

		// Vercel's call spans can enclose tool runs, so its own durations come before the span's.
		duration.in(seconds, serverDuration, "gen_ai.client.operation.duration"),
		duration.in(milliseconds, "ai.response.msToFinish"),
		ttft.in(seconds, "gen_ai.response.time_to_first_chunk", "gen_ai.client.operation.time_to_first_chunk",
			"gen_ai.server.time_to_first_token", serverTTFT),
		ttft.in(milliseconds, "ai.response.msToFirstChunk"),
		queue.in(seconds, "gen_ai.latency.time_in_queue"),
		prefill.in(seconds, "gen_ai.latency.time_in_model_prefill"),
		decode.in(seconds, "gen_ai.latency.time_in_model_decode"),

		stream.from("gen_ai.request.stream", "gen_ai.is_streaming", "llm.is_streaming", "gen_ai.request.is_stream"),
		httpStatus.from("http.response.status_code", "http.status_code"),
		errorText.from("error.type"),
		attempt.from(resendCount),
	}, under(liteLLMUsage, liteLLMUsageRepr)), slices.Concat(bridgeTags, claudeSpan().paths, []string{
		operationName, openInferenceKind, traceloopKind, requestType, httpMethod, oldHTTPMethod,
		exceptionType, sdkName, sglangModule, liteLLMCacheKey, liteLLMUsageRepr, choiceCount, sequenceCount, vercelRawInput,
	}), false)
})

// roleOf says what part a span plays in a model call.
func roleOf(sp *span, r *row) request.Role {
	operation, kind := r.text(operationName), strings.ToUpper(r.text(openInferenceKind))
	hasUsage := r.hasAny(inputKeys) || r.hasAny(outputKeys)
	vercelCall := containsAny(sp.name, ".doGenerate", ".doStream", ".doEmbed")
	switch {
	case strings.HasPrefix(sp.name, "prefill Req "):
		// SGLang's prefill node reports half of a request that its decode node reports whole.
	case r.text(serverDuration) != "" || r.text(serverTTFT) != "":
		return request.ServerSpan
	case kind == "LLM" || kind == "EMBEDDING" || vercelCall || sp.name == claudeSpanName:
		return request.CallSpan
	case kind == "TOOL" || operation == "execute_tool" || r.text(traceloopKind) == "tool" || sp.name == "ai.toolCall":
		return request.ToolSpan
	case kind != "" || r.text(traceloopKind) != "" && r.text(requestType) == "" || strings.HasPrefix(sp.name, "ai.") ||
		containsAny(operation, "agent", "workflow", "retriev", "chain", "step"):
		if hasUsage {
			return request.WrapperSpan
		}
	case hasUsage || r.text(requestType) != "" || sp.failed && r.hasAny(modelKeys) ||
		containsAny(operation, "chat", "completion", "generate_content", "embedding"):
		return request.CallSpan
	case !sp.incoming && strings.EqualFold(cmp.Or(r.text(httpMethod), r.text(oldHTTPMethod)), "POST"):
		return request.HTTPSpan
	}
	return request.OtherSpan
}

// refineSpan applies the habits of particular libraries.
func refineSpan(d *draft, sp *span, r *row) {
	if d.texts[status] = "ok"; sp.failed {
		message, _, _ := strings.Cut(sp.message, "\n")
		d.texts[errorText] = strings.TrimSpace(d.texts[errorText] + " " + r.text(exceptionType) + " " + message + " error")
	}
	// A resend count of 1 is the second attempt.
	if d.Role == request.HTTPSpan {
		d.Number = d.Number.Plus(request.Some[int32](1))
	} else if sp.name != claudeSpanName {
		d.Number = request.Count{}
	}
	if r.text(liteLLMCacheKey) != "" {
		d.texts[replayed] = "true"
	}
	if d.texts[provider] == "gcp.vertex.agent" {
		d.texts[provider] = "" // Google's agent kit names itself, whoever serves the model
	}
	if d.Input.Known() && !d.Output.Known() &&
		strings.Contains(strings.ToLower(r.text(operationName)+r.text(openInferenceKind)+r.text(requestType)+sp.name), "embed") {
		d.Output = request.Some[int32](0)
	}
	if hasAnthropicInput(d, sp, r) {
		d.excludeCache()
	}
	if strings.HasPrefix(sp.name, "ai.") {
		d.texts[provider], _, _ = strings.Cut(d.texts[provider], ".") // Vercel appends the API, as in openai.responses
	}
	if d.Role == request.ServerSpan {
		refineServerSpan(d, r)
	}
	// Several samples are decoded side by side, so their summed output has no one stream to be timed by.
	if samples := r.firstText(choiceCount, sequenceCount); samples != "" && toFloat(samples) > 1 {
		d.FirstToken, d.firstTokenAt = request.Time{}, request.Time{}
	}
	if d.FirstToken.OrZero() > cmp.Or(d.Duration, d.end.Minus(d.Start)).OrZero() {
		d.FirstToken = request.Time{}
	}
}

// hasAnthropicInput reports whether the span passes on Anthropic's own input
// count, which leaves out the cache, as OpenLIT and Vercel's SDK 5 do.
func hasAnthropicInput(d *draft, sp *span, r *row) bool {
	if !d.Input.Known() {
		return false
	}
	if raw := r.text(vercelRawInput); raw != "" {
		return raw == d.texts[input]
	}
	vercel5 := strings.HasPrefix(sp.name, "ai.") && r.text(vercelCacheRead) == ""
	return (vercel5 || r.text(sdkName) == "openlit") && strings.Contains(strings.ToLower(d.texts[provider]), "anthropic")
}

func refineServerSpan(d *draft, r *row) {
	if r.text(sglangModule) == "sglang::request" {
		d.Prefill = request.Time{} // which includes the queue
	}
	switch id := d.texts[responseID]; {
	case len(id) < 8:
		d.texts[responseID] = "" // TensorRT-LLM counts requests from 0 in each engine
	case strings.HasPrefix(id, "cmpl-"):
		d.texts[responseID] = strings.TrimSuffix(id, "-0") // vLLM appends the index of the prompt
	}
}

var pythonLiterals = strings.NewReplacer("'", `"`, "None", "null", "True", "true", "False", "false")

// translateLiteLLMUsage reads the only attribute in which LiteLLM has its cache
// counts: a dict of numbers, as Python prints it.
func (p *Parser) translateLiteLLMUsage() {
	if repr := p.row.text(liteLLMUsageRepr); repr != "" {
		p.setAttribute(attribute{liteLLMUsageRepr, jsonscan.StringValue(pythonLiterals.Replace(repr))})
	}
}

// attributeKeys returns the keys of all the attributes that are read.
var attributeKeys = sync.OnceValue(func() []string {
	var keys []string
	for _, path := range spanMapping().paths {
		keys = append(keys, mark{path: path}.key())
	}
	slices.Sort(keys)
	return slices.Compact(keys)
})
