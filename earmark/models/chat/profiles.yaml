# How each kind of endpoint takes audio. The limits come from the vendors' documentation and source
# code, and change often. To alter one, write a file such as
#
#     extends: vllm
#     max_seconds: 30
#
# and pass it as --profile. docs/researcher/endpoints.md explains every setting.

generic: {}

openai:
  base_url: https://api.openai.com/v1
  hosts: ["*.api.openai.com"]    # such as eu.api.openai.com
  stream: true
  asks_for_text: false    # that is its default
  max_tokens_field: max_completion_tokens
  refuses_with_audio: [response_format]    # its text models take a JSON schema

vllm:    # and vLLM-Omni
  takes_float: true
  stream: true
  max_file_bytes: 26_214_400    # 25 MiB, unless VLLM_MAX_AUDIO_CLIP_FILESIZE_MB is raised
  max_seconds: 600    # unless VLLM_MAX_AUDIO_DECODE_DURATION_S is raised
  max_channels: 1     # it mixes down to mono without a warning

llama-server:
  takes_float: true
  stream: true
  max_channels: 1

gemini:
  base_url: https://generativelanguage.googleapis.com/v1beta/openai
  api_key_env: GEMINI_API_KEY
  refuses: [seed]
  asks_for_text: false    # that is its default
  stream: true
  max_bytes: 20_000_000    # the native API takes 100 MB; the limit of this API is not confirmed
  max_seconds: 34_200
  max_channels: 1

dashscope:    # Qwen3.5-Omni
  base_url: https://dashscope-intl.aliyuncs.com/compatible-mode/v1
  # No wider pattern is safe, because any customer can have a name under aliyuncs.com.
  hosts:
    - dashscope.aliyuncs.com
    - dashscope-us.aliyuncs.com
    - "*.dashscope.aliyuncs.com"
    - "*.maas.aliyuncs.com"    # WORKSPACE.REGION.maas.aliyuncs.com
  api_key_env: DASHSCOPE_API_KEY
  audio_part: prefixed
  stream: true    # the Omni models accept only streaming requests
  extra_body: {modalities: [text]}
  max_bytes: 10_000_000
  max_seconds: 10_800
  max_clips: 250
  max_channels: 1

dashscope-flash:    # Qwen3-Omni-Flash
  extends: dashscope
  max_seconds: 1200
  max_clips: 1

dashscope-turbo:    # Qwen-Omni-Turbo
  extends: dashscope
  max_seconds: 180
  max_clips: 1
