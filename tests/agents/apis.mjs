// How a step of the scripted model is said in each of the APIs that the CLIs speak.

import { randomUUID } from "node:crypto";

const USAGE = { input: 100, cached: 30, output: 20 };
const FAILURES = {
  "sign-in": { status: 401, type: "authentication_error", message: "The key is not valid" },
  "rate-limit": { status: 429, type: "rate_limit_error", message: "Too many requests" },
  refused: { status: 400, type: "invalid_request_error", message: "The request was refused" },
};
/** When a `usage-limit` ends: in an hour. */
const resetsAt = (step) => step.resetsAt ?? Math.floor(Date.now() / 1000) + 3600;

const id = (prefix) => `${prefix}_${randomUUID().replaceAll("-", "")}`;

/** Two pieces, so that every text is streamed. */
function pieces(text) {
  const characters = [...text];
  const half = Math.ceil(characters.length / 2);
  return [characters.slice(0, half), characters.slice(half)].map((piece) => piece.join("")).filter(Boolean);
}

/** The step's tool call, in the words of the CLI that `tools` is for. */
function callOf(step, tools) {
  const kind = Object.keys(tools).find((key) => step[key] !== undefined);
  return kind ? tools[kind](step[kind]) : step.tool;
}

function failure(step) {
  const { status, type, message } = FAILURES[step.fail];
  return {
    status,
    headers: { "retry-after": "0" },
    error: { type: "error", error: { type, message: step.message ?? message } },
  };
}

const messages = {
  name: "messages",
  path: "/v1/messages",
  failure(step) {
    if (step.fail !== "usage-limit") return failure(step);
    const headers = {
      "anthropic-ratelimit-unified-status": "rejected",
      "anthropic-ratelimit-unified-reset": resetsAt(step),
      "anthropic-ratelimit-unified-representative-claim": "five_hour",
    };
    return { ...failure({ fail: "rate-limit" }), headers };
  },
  async stream({ step, model, send, pause }) {
    const emit = (type, fields) => send({ type, ...fields }, type);
    const call = callOf(step, {
      shell: (command) => ({ name: "Bash", input: { command } }),
      write: ({ path, text }) => ({ name: "Write", input: { file_path: path, content: text } }),
      mcp: ({ server, tool, input }) => ({ name: `mcp__${server}__${tool}`, input }),
    });
    let index = 0;
    async function block(content_block, deltas, beforeStop) {
      emit("content_block_start", { index, content_block });
      for (const delta of deltas) emit("content_block_delta", { index, delta });
      await beforeStop?.();
      emit("content_block_stop", { index: index++ });
    }

    const usage = { input_tokens: USAGE.input - USAGE.cached, cache_read_input_tokens: USAGE.cached, output_tokens: 0 };
    emit("message_start", {
      message: { id: id("msg"), type: "message", role: "assistant", model, content: [], usage },
    });
    if (step.thinking) {
      await block({ type: "thinking", thinking: "", signature: "" }, [
        ...pieces(step.thinking).map((thinking) => ({ type: "thinking_delta", thinking })),
        { type: "signature_delta", signature: "scripted" },
      ]);
    }
    if (step.text) {
      await block(
        { type: "text", text: "" },
        pieces(step.text).map((text) => ({ type: "text_delta", text })),
        pause,
      );
    } else {
      await pause();
    }
    if (call) {
      await block({ type: "tool_use", id: id("toolu"), name: call.name, input: {} }, [
        { type: "input_json_delta", partial_json: JSON.stringify(call.input) },
      ]);
    }
    emit("message_delta", {
      delta: { stop_reason: call ? "tool_use" : "end_turn" },
      usage: { output_tokens: USAGE.output },
    });
    emit("message_stop");
  },
};

const responses = {
  name: "responses",
  path: "/responses",
  failure(step) {
    if (step.fail !== "usage-limit") return failure(step);
    return {
      status: 429,
      error: { error: { type: "usage_limit_reached", plan_type: "plus", resets_at: resetsAt(step) } },
    };
  },
  async stream({ step, send, pause }) {
    const emit = (type, fields) => send({ type, ...fields }, type);
    const call = callOf(step, {
      shell: (cmd) => ({ name: "exec_command", input: { cmd, login: false, yield_time_ms: 30000 } }),
      write: ({ path, text }) => ({
        name: "apply_patch",
        input: `*** Begin Patch\n*** Add File: ${path}\n+${text.replace(/\n$/, "").replaceAll("\n", "\n+")}\n*** End Patch\n`,
      }),
      mcp: ({ server, tool, input }) => ({ namespace: `mcp__${server}`, name: tool.replaceAll("-", "_"), input }),
    });
    let output_index = 0;
    function item(start, end, between) {
      emit("response.output_item.added", { output_index, item: start });
      between?.();
      emit("response.output_item.done", { output_index: output_index++, item: { ...start, ...end } });
    }

    const response = { id: id("resp") };
    emit("response.created", { response });
    if (step.thinking) {
      item(
        { type: "reasoning", id: id("rs"), summary: [] },
        { summary: [{ type: "summary_text", text: step.thinking }] },
      );
    }
    if (step.text) {
      const message = { type: "message", id: id("msg"), role: "assistant", content: [] };
      item(message, { content: [{ type: "output_text", text: step.text }] }, () => {
        for (const delta of pieces(step.text)) {
          emit("response.output_text.delta", { item_id: message.id, output_index, content_index: 0, delta });
        }
      });
    }
    await pause();
    if (call) {
      const { input, ...named } = call;
      const form =
        typeof input === "string"
          ? { type: "custom_tool_call", input }
          : { type: "function_call", arguments: JSON.stringify(input) };
      item({ call_id: id("call"), ...named, ...form });
    }
    const usage = {
      input_tokens: USAGE.input,
      input_tokens_details: { cached_tokens: USAGE.cached },
      output_tokens: USAGE.output,
      total_tokens: USAGE.input + USAGE.output,
    };
    emit("response.completed", { response: { ...response, usage } });
  },
};

const completions = {
  name: "completions",
  path: "/chat/completions",
  failure(step) {
    if (step.fail !== "usage-limit") return failure(step);
    return { status: 402, error: { error: { code: "quota_exceeded", message: "This month's quota is used up" } } };
  },
  async stream({ step, model, tools, send, pause }) {
    const head = { id: id("chatcmpl"), object: "chat.completion.chunk", created: 0, model };
    const emit = (delta, finish_reason = null) => send({ ...head, choices: [{ index: 0, delta, finish_reason }] });
    const copilot = {
      shell: (command) => ({ name: "bash", input: { command, description: "Scripted", initial_wait: 120 } }),
      write: ({ path, text }) => ({ name: "create", input: { path, file_text: text } }),
      mcp: ({ server, tool, input }) => ({ name: `${server}-${tool}`, input }),
    };
    const opencode = {
      shell: (command) => ({ name: "bash", input: { command, description: "Scripted" } }),
      write: ({ path, text }) => ({ name: "write", input: { filePath: path, content: text } }),
      mcp: ({ server, tool, input }) => ({ name: `${server}_${tool}`, input }),
    };
    const call = callOf(step, tools?.some((tool) => tool.function?.name === "write") ? opencode : copilot);

    emit({ role: "assistant" });
    for (const reasoning_content of pieces(step.thinking ?? "")) emit({ reasoning_content });
    for (const content of pieces(step.text ?? "")) emit({ content });
    await pause();
    if (call) {
      const called = { name: call.name, arguments: JSON.stringify(call.input) };
      emit({ tool_calls: [{ index: 0, id: id("call"), type: "function", function: called }] });
    }
    emit({}, call ? "tool_calls" : "stop");
    const usage = {
      prompt_tokens: USAGE.input,
      prompt_tokens_details: { cached_tokens: USAGE.cached },
      completion_tokens: USAGE.output,
      total_tokens: USAGE.input + USAGE.output,
    };
    send({ ...head, choices: [], usage });
    send("[DONE]");
  },
};

const gemini = {
  name: "gemini",
  path: ":streamGenerateContent",
  failure(step) {
    const { status, error } = failure({ ...step, fail: step.fail === "usage-limit" ? "rate-limit" : step.fail });
    const spent = { "@type": "type.googleapis.com/google.rpc.QuotaFailure", violations: [{ quotaId: "PerDay" }] };
    return { status, error: { error: { code: status, ...error.error, details: step.fail === "usage-limit" ? [spent] : [] } } };
  },
  async stream({ step, send, pause }) {
    const emit = (parts, more, usageMetadata) =>
      send({ candidates: [{ content: { role: "model", parts }, ...more }], usageMetadata });
    const call = callOf(step, {
      shell: (command) => ({ name: "run_shell_command", input: { command } }),
      write: ({ path, text }) => ({ name: "write_file", input: { file_path: path, content: text } }),
      mcp: ({ server, tool, input }) => ({ name: `mcp_${server}_${tool}`, input }),
    });

    if (step.thinking) emit([{ text: step.thinking, thought: true }]);
    for (const text of pieces(step.text ?? "")) emit([{ text }]);
    await pause();
    const usage = {
      promptTokenCount: USAGE.input,
      cachedContentTokenCount: USAGE.cached,
      candidatesTokenCount: USAGE.output,
      totalTokenCount: USAGE.input + USAGE.output,
    };
    emit([call ? { functionCall: { name: call.name, args: call.input } } : { text: "" }], { finishReason: "STOP" }, usage);
  },
};

export const apis = [messages, responses, completions, gemini];
