package dev.headrace.systemtests.console;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.InputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The OpenAPI document that a node serves, as a judge of real calls. */
final class ApiDocument {
    private static final SchemaRegistry REGISTRY =
            SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12);

    final String text;
    private final JsonNode root;
    private final Map<JsonNode, Schema> schemas = new ConcurrentHashMap<>();

    ApiDocument(String text) {
        this.text = text;
        this.root = parse(text);
    }

    static JsonNode parse(String json) {
        try {
            return new ObjectMapper().readTree(json);
        } catch (JsonProcessingException e) {
            throw new AssertionError(json, e);
        }
    }

    /** Such as {@code GET /api/v1/topics/{topic}}. */
    List<String> routes() {
        var routes = new ArrayList<String>();
        root.get("paths")
                .properties()
                .forEach(path -> path.getValue()
                        .fieldNames()
                        .forEachRemaining(method -> routes.add(method.toUpperCase(Locale.ROOT) + " " + path.getKey())));
        return routes;
    }

    List<String> faults(String method, String path, int status, String reply) {
        JsonNode schema = status == 200
                ? operation(method, path).at("/responses/200/content/application~1json/schema")
                : root.at("/components/responses/Problem/content/application~1problem+json/schema");
        return judge(schema, reply, "the reply to " + method + " " + path);
    }

    List<String> faultsOfBody(String method, String path, String body) {
        return judge(
                operation(method, path).at("/requestBody/content/application~1json/schema"),
                body,
                "the body of " + method + " " + path);
    }

    private JsonNode operation(String method, String path) {
        return root.get("paths").properties().stream()
                .filter(each -> path.matches(each.getKey().replaceAll("\\{\\w+}", "[^/]+")))
                .map(each -> each.getValue().path(method.toLowerCase(Locale.ROOT)))
                .filter(JsonNode::isObject)
                .findFirst()
                .orElseThrow(() -> new AssertionError(method + " " + path + " is not in the document"));
    }

    private List<String> judge(JsonNode schema, String json, String what) {
        if (schema.isMissingNode()) {
            return List.of("The document has no schema for " + what);
        }
        return schemas
                .computeIfAbsent(schema, same -> REGISTRY.getSchema(closed(same).toString()))
                .validate(json, InputFormat.JSON)
                .stream()
                .map(fault -> what + ": " + fault)
                .toList();
    }

    /** A reply may gain fields in later releases, but this release's document must have all of this release's. */
    private static JsonNode closed(JsonNode schema) {
        JsonNode copy = schema.deepCopy();
        if (!copy.path("properties").has("detail")) {
            close(copy);
        }
        return copy;
    }

    private static void close(JsonNode schema) {
        if (schema.has("properties")) {
            ((ObjectNode) schema).put("additionalProperties", false);
            schema.get("properties").forEach(ApiDocument::close);
        } else if (schema.has("items")) {
            close(schema.get("items"));
        }
    }
}
