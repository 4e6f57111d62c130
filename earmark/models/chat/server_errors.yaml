# What Earmark does after a server's error. The first row that matches is used.
#
#   status    A regular expression for the HTTP status. If the status is 200 and the error in the
#             body has a status as its `code`, that one is matched.
#   pattern   A regular expression that must occur in the body.
#   action    retry: send the request again, after `wait_s` unless the server names a wait.
#             omit:  send it once more without the optional parameter that the error names.
#             fail:  this request fails, and the others continue.
#             stop:  no request can succeed, so the run stops.
#   message   What the user reads. {summary} is the status and the server's own message.
#   examples  Responses that the tests replay on a stand-in server. They follow the vendors'
#             documents, source code and users' reports, and are shortened.

- name: moderation
  status: 400|403
  pattern: requires moderation|flagged_input|[Dd]ata_?[Ii]nspection_?[Ff]ailed
  action: fail
  message: "the service's moderation refused this item ({summary})"
  examples:
    - server: OpenRouter
      status: 403
      body:
        error:
          code: 403
          message: openai/gpt-5 requires moderation on OpenAI. Your input was flagged for "violence".
          metadata: {reasons: [violence], flagged_input: "...", provider_name: OpenAI}
    - server: DashScope
      status: 400
      body:
        error: {code: data_inspection_failed, message: Input data may contain inappropriate content.}

- name: refused API key
  status: 401|403
  action: stop
  message: &refused_api_key "{url} refused the API key ({summary}). Check {key_name}."
  examples:
    - server: OpenAI
      status: 401
      body:
        error: {code: invalid_api_key, message: Incorrect API key provided.}

- name: refused API key under another status
  pattern: API_KEY_INVALID|API key not valid|invalid_api_key
  action: stop
  message: *refused_api_key
  examples:
    - server: Gemini
      status: 400
      body:
        - error: {code: 400, message: API key not valid. Please pass a valid API key.}

- name: unknown model or address
  status: 404|405
  action: stop
  message: >-
    {url} answered {summary}. Check the model's name, and that the URL has the right ending,
    usually /v1.
  examples:
    - server: vLLM
      status: 404
      body: {object: error, code: 404, message: The model `m` does not exist.}

# DashScope uses the code of a spent quota for its limit per minute. Only the link differs.
- name: tokens per minute
  status: 200|429
  pattern: "#token-limit"
  action: retry
  wait_s: 20
  examples:
    - server: DashScope
      status: 429
      body:
        error:
          code: insufficient_quota
          type: insufficient_quota
          message: >-
            You exceeded your current quota, please check your plan and billing details. For
            details, see: https://help.aliyun.com/zh/model-studio/error-code#token-limit

- name: spent quota
  pattern: insufficient_quota|PerDay|Arrearage
  action: stop
  message: &spent_quota >-
    the quota at {url} is used up ({summary}). Resume the run when there is quota again.
  examples:
    - server: OpenAI
      status: 429
      body:
        error:
          code: insufficient_quota
          type: insufficient_quota
          message: You exceeded your current quota, please check your plan and billing details.
    - server: Gemini
      status: 429
      body:
        - error:
            code: 429
            message: You exceeded your current quota.
            details: [{violations: [{quotaId: GenerateRequestsPerDayPerProjectPerModel}]}]

- name: no credit
  status: "402"
  action: stop
  message: *spent_quota
  examples:
    - server: OpenRouter
      status: 402
      body:
        error: {code: 402, message: Insufficient credits.}

- name: no audio projector
  pattern: mmproj
  action: fail
  message: "{url} has no audio projector. Start llama-server with --mmproj."
  examples:
    - server: llama-server
      status: 500
      body:
        error: {code: 500, message: "audio input is not supported - hint: provide the mmproj"}

- name: temporary fault
  status: 408|409|429|5\d\d
  action: retry
  examples:
    - server: llama-server
      status: 503
      body:
        error: {code: 503, type: unavailable_error, message: Loading model}
    - server: OpenRouter
      status: 200
      body:
        error: {code: 502, message: Provider returned error}
    - server: OpenRouter
      status: 200
      body:
        choices:
          - message: {content: The answer is}
            finish_reason: error
            error: {code: 502, message: Provider disconnected}

- name: temporary fault without a status
  status: "200"
  pattern: (?i)server_?error|overloaded|rate.?limit|timed? ?out
  action: retry
  examples:
    - server: OpenAI
      status: 200
      body:
        error: {type: server_error, message: The server had an error processing your request.}

- name: request too large
  status: "413"
  action: fail
  message: "{summary}. Give it a --profile with max_bytes, and use --adapt mp3."
  examples:
    - {server: a proxy, status: 413, body: {error: Request Entity Too Large}}

- name: file too large
  pattern: Maximum file size exceeded
  action: fail
  message: "{summary}. Give it --profile vllm, and use --adapt mp3."
  examples:
    - server: vLLM
      status: 400
      body:
        error: {code: 400, param: audio_filesize_mb, message: Maximum file size exceeded}

- name: refused parameter
  status: 400|422
  pattern: \b(seed|response_format|json_schema|temperature|stream_options|modalities)\b
  action: omit
  examples:
    - server: OpenAI
      status: 400
      body:
        error:
          type: invalid_request_error
          param: response_format
          message: >-
            Invalid parameter: 'response_format' of type 'json_schema' is not supported with this
            model.
    - server: Gemini
      status: 400
      body:
        - error:
            code: 400
            status: INVALID_ARGUMENT
            message: 'Invalid JSON payload received. Unknown name "seed": Cannot find field.'

- name: audio in another form
  pattern: (?i)input_audio|audio_url|base64|\bURL\b
  action: fail
  message: >-
    {summary}. If it wants audio in another form, choose a --profile or set its audio_part.
  examples:
    - server: DashScope
      status: 400
      body:
        error: {code: invalid_parameter_error, message: The provided URL does not appear to be valid.}

- name: any other error
  action: fail
  examples:
    - server: llama-server
      status: 400
      body:
        error:
          code: 400
          type: exceed_context_size_error
          message: the request exceeds the available context size
    - server: vLLM
      status: 200
      body:
        error: {code: 400, type: BadRequestError, message: The prompt is longer than the model length.}
    - {server: a proxy, status: 200, body: {error: The audio could not be decoded}}
