// The tools, prompts and resources that the MCP conformance suite asks for by name, on stdio.
import { setTimeout as delay } from "node:timers/promises";
import { MissingRequiredClientCapabilityError, ResourceNotFoundError, Server } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";

const changing = { listChanged: true };
const capabilities = {
  tools: changing,
  prompts: changing,
  resources: { subscribe: true },
  completions: {},
  logging: {},
};
const server = new Server({ name: "fixture", version: "1" }, { capabilities });

const text = (words) => ({ type: "text", text: typeof words === "string" ? words : JSON.stringify(words) });
const bytes = Buffer.from("fixture").toString("base64");
const image = { type: "image", data: bytes, mimeType: "image/png" };
const embedded = (uri) => ({ type: "resource", resource: { uri, mimeType: "text/plain", text: "Embedded." } });
const string = { type: "string" };

const elicit = ({ send }, properties, message = "Please answer.") =>
  send({ method: "elicitation/create", params: { message, requestedSchema: { type: "object", properties } } });
const sample = ({ send }, prompt = "Say something.") =>
  send({
    method: "sampling/createMessage",
    params: { messages: [{ role: "user", content: text(prompt) }], maxTokens: 100 },
  });

async function inSteps(step) {
  for (const progress of [0, 50, 100]) await step(progress).then(() => delay(50));
  return text("Done.");
}
const log = () => inSteps((data) => server.sendLoggingMessage({ level: "info", data }));
const askName = async (request) => text(await elicit(request, { name: string }));

function grow(table, announce) {
  table[`added_${Object.keys(table).length}`] = () => text("New.");
  return announce().then(() => text("Added."));
}

const prompts = {
  test_simple_prompt: () => text("A prompt."),
  test_prompt_with_arguments: (_, args) => text(args),
  test_prompt_with_embedded_resource: (_, { resourceUri }) => embedded(resourceUri),
  test_prompt_with_image: () => image,
  test_input_required_result_prompt: async (request) => text(await elicit(request, { context: string })),
};

const tools = {
  test_custom_header: (_, args) => text(args),
  test_simple_text: () => text("Some text."),
  test_image_content: () => image,
  test_audio_content: () => ({ type: "audio", data: bytes, mimeType: "audio/wav" }),
  test_embedded_resource: () => embedded("test://embedded-resource"),
  test_multiple_content_types: () => [text("Three kinds."), image, embedded("test://mixed-content-resource")],
  test_tool_with_logging: log,
  test_logging_tool: log,
  test_error_handling: () => Promise.reject(new Error("It fails, as it should.")),
  test_tool_with_progress: ({ _meta, notify }) =>
    inSteps((progress) =>
      notify({
        method: "notifications/progress",
        params: { progressToken: _meta?.progressToken, progress, total: 100 },
      }),
    ),
  test_sampling: async (request, { prompt }) => text(await sample(request, prompt)),
  test_elicitation: async (request, { message }) =>
    text(await elicit(request, { username: string, email: string }, message)),
  test_elicitation_sep1034_defaults: async (request) =>
    text(
      await elicit(request, {
        name: { ...string, default: "John Doe" },
        age: { type: "integer", default: 30 },
        score: { type: "number", default: 95.5 },
        status: { ...string, enum: ["active", "inactive", "pending"], default: "active" },
        verified: { type: "boolean", default: true },
      }),
    ),
  test_elicitation_sep1330_enums: async (request) =>
    text(
      await elicit(request, {
        untitledSingle: { ...string, enum: ["option1", "option2"] },
        titledSingle: { ...string, oneOf: ["value1", "value2"].map((value) => ({ const: value, title: value })) },
        legacyEnum: { ...string, enum: ["opt1", "opt2"], enumNames: ["One", "Two"] },
        untitledMulti: { type: "array", items: { ...string, enum: ["option1", "option2"] } },
        titledMulti: {
          type: "array",
          items: { anyOf: ["value1", "value2"].map((value) => ({ const: value, title: value })) },
        },
      }),
    ),
  json_schema_2020_12_tool: (_, args) => text(args),
  test_reconnection: () => delay(100, text("Done.")),
  test_trigger_tool_change: () => grow(tools, () => server.sendToolListChanged()),
  test_trigger_prompt_change: () => grow(prompts, () => server.sendPromptListChanged()),
  test_streaming_elicitation: askName,
  test_missing_capability: async (request) => text(await sample(request)),
  test_input_required_result_elicitation: askName,
  test_input_required_result_tampered_state: askName,
  test_input_required_result_capabilities: async (request) => text(await sample(request)),
  test_input_required_result_sampling: async (request) => text(await sample(request)),
  test_input_required_result_list_roots: async ({ send }) => text(await send({ method: "roots/list" })),
  test_input_required_result_request_state: (request) =>
    elicit(request, { ok: { type: "boolean" } }).then(() => text("state-ok")),
  test_input_required_result_multi_round: async (request) => [
    await askName(request),
    text(await elicit(request, { color: string })),
  ],
  test_input_required_result_multiple_inputs: async (request) =>
    text(await Promise.all([askName(request), sample(request), request.send({ method: "roots/list" })])),
};

const schemas = {
  test_custom_header: { type: "object", properties: { region: { ...string, "x-mcp-header": "Region" } } },
  json_schema_2020_12_tool: {
    $schema: "https://json-schema.org/draft/2020-12/schema",
    type: "object",
    $defs: { address: { $anchor: "addressDef", type: "object", properties: { street: string, city: string } } },
    properties: {
      name: string,
      address: { $ref: "#/$defs/address" },
      contactMethod: string,
      phone: string,
      email: string,
    },
    allOf: [{ anyOf: [{ required: ["phone"] }, { required: ["email"] }] }],
    if: { properties: { contactMethod: { const: "phone" } }, required: ["contactMethod"] },
    // biome-ignore lint/suspicious/noThenProperty: it is JSON Schema's keyword
    then: { required: ["phone"] },
    else: { required: ["email"] },
    additionalProperties: false,
  },
};

const named = (table) => Object.keys(table).map((name) => ({ name, description: `The fixture ${name}.` }));
const resources = ["static-text", "static-binary", "watched-resource"].map((name) => ({
  uri: `test://${name}`,
  name,
  description: name,
}));

const handlers = {
  "tools/list": () => ({
    tools: named(tools).map((tool) => ({ ...tool, inputSchema: schemas[tool.name] ?? { type: "object" } })),
  }),
  async "tools/call"({ params }, { mcpReq }) {
    if (params.name === "test_missing_capability" && !server.getClientCapabilities().sampling)
      throw new MissingRequiredClientCapabilityError({ requiredCapabilities: { sampling: {} } });
    try {
      return { content: [await tools[params.name](mcpReq, params.arguments ?? {})].flat() };
    } catch (error) {
      return { content: [text(error.message)], isError: true };
    }
  },
  "prompts/list": () => ({ prompts: named(prompts) }),
  "prompts/get": async ({ params }, { mcpReq }) => ({
    messages: [{ role: "user", content: await prompts[params.name](mcpReq, params.arguments) }],
  }),
  "completion/complete": () => ({ completion: { values: ["paris"] } }),
  "resources/list": () => ({ resources }),
  "resources/templates/list": () => ({
    resourceTemplates: [{ name: "data", uriTemplate: "test://template/{id}/data" }],
  }),
  "resources/read"({ params: { uri } }) {
    if (!/static|watched|template/.test(uri)) throw new ResourceNotFoundError(uri);
    return {
      contents: [
        uri.endsWith("binary")
          ? { uri, mimeType: "image/png", blob: bytes }
          : { uri, mimeType: "text/plain", text: uri },
      ],
    };
  },
  "resources/subscribe": () => ({}),
  "resources/unsubscribe": () => ({}),
};
for (const [method, handler] of Object.entries(handlers)) server.setRequestHandler(method, handler);
await server.connect(new StdioServerTransport());
