package dev.headrace.server.http;

import dev.headrace.server.api.Permission;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Describes a route table in OpenAPI 3.1. The routes are the only source, so the two cannot part. */
final class OpenApi {
    static final String PATH = Route.API + "/openapi.json";

    private static final Pattern ARGUMENT = Pattern.compile("\\{(\\w+)}");
    /** A name means the same in every route. All others are text. */
    private static final Map<String, String> PARAMETER_TYPES = Map.of(
            "dryRun", "boolean",
            "limit", "integer",
            "before", "integer",
            "sinceMs", "integer",
            "token", "integer",
            "partition", "integer");

    /** What every problem has; some have more. */
    record ProblemDetails(String type, String title, int status, String code, String detail) {}

    private OpenApi() {}

    static String of(List<Route> routes) {
        var paths = new TreeMap<String, Map<String, Object>>();
        for (Route route : routes) {
            paths.computeIfAbsent(route.path(), path -> new LinkedHashMap<>())
                    .put(route.method().name().toLowerCase(Locale.ROOT), operation(route));
        }
        return Json.writeSorted(Map.of(
                "openapi",
                "3.1.0",
                "info",
                Map.of(
                        "title", "Headrace",
                        "version", "1",
                        "description", "Any node answers any call. Later releases may add names to replies."),
                "paths",
                paths,
                "components",
                components()));
    }

    private static Map<String, Object> components() {
        return Map.of(
                "securitySchemes",
                Map.of(
                        "password", Map.of("type", "http", "scheme", "basic"),
                        "token", Map.of("type", "http", "scheme", "bearer"),
                        "certificate", Map.of("type", "mutualTLS")),
                "responses",
                Map.of(
                        "Problem",
                        Map.of(
                                "description",
                                "A refusal or a failure, with its cause and remedy in detail",
                                "content",
                                content("application/problem+json", Schemas.REPLY.of(ProblemDetails.class)))));
    }

    private static Map<String, Object> operation(Route route) {
        var operation = new HashMap<String, Object>();
        operation.put("operationId", idOf(route));
        operation.put("summary", route.summary());
        operation.put("description", describe(route));
        operation.put("parameters", parameters(route));
        if (!(route.permission() instanceof Permission.Anyone)) {
            // The empty one is for a cluster that asks for no login.
            operation.put(
                    "security",
                    List.of(
                            Map.of("password", List.of()),
                            Map.of("token", List.of()),
                            Map.of("certificate", List.of()),
                            Map.of()));
        }
        Shapes shapes = route.shapes();
        Class<? extends Record> body = shapes == null ? null : shapes.body();
        if (body != null && body.getRecordComponents().length > 0) {
            Map<String, Object> schema = Schemas.BODY.of(body);
            operation.put(
                    "requestBody",
                    Map.of("required", schema.containsKey("required"), "content", content("application/json", schema)));
        }
        Map<String, Object> reply = shapes == null
                ? content("text/plain", Map.of("type", "string"))
                : content("application/json", Schemas.REPLY.of(shapes.reply()));
        operation.put(
                "responses",
                Map.of(
                        "200", Map.of("description", "Done", "content", reply),
                        "default", Map.of("$ref", "#/components/responses/Problem")));
        return operation;
    }

    /** Such as {@code postNodesByNodeDrain}. */
    private static String idOf(Route route) {
        String words = ARGUMENT.matcher(route.path().replace(Route.API, "")).replaceAll("by/$1");
        return route.method().name().toLowerCase(Locale.ROOT)
                + Pattern.compile("\\W+(\\w)")
                        .matcher(words)
                        .replaceAll(start -> start.group(1).toUpperCase(Locale.ROOT));
    }

    private static String describe(Route route) {
        Permission permission = route.permission();
        String needs;
        if (permission instanceof Permission.OnEach each) {
            needs = each.needs().operation() + " on each " + nounOf(each.needs()) + " that it lists or names";
        } else if (permission instanceof Permission.Needs one) {
            needs = one.operation() + " on the " + nounOf(one);
        } else {
            needs = permission instanceof Permission.LoggedIn ? "a login" : "no login";
        }
        return "Needs " + needs + "." + (route.action() == null ? "" : " Audited as " + route.action() + ".");
    }

    private static String nounOf(Permission.Needs needs) {
        return needs.resource().name().toLowerCase(Locale.ROOT);
    }

    private static List<Map<String, Object>> parameters(Route route) {
        return Stream.concat(
                        ARGUMENT.matcher(route.path()).results().map(name -> parameter(name.group(1), "path")),
                        route.query().stream().map(name -> parameter(name, "query")))
                .toList();
    }

    private static Map<String, Object> parameter(String name, String place) {
        String type = PARAMETER_TYPES.getOrDefault(name, "string");
        return Map.of(
                "name",
                name,
                "in",
                place,
                "required",
                place.equals("path"),
                "schema",
                type.equals("integer") ? Map.of("type", type, "format", "int64") : Map.of("type", type));
    }

    private static Map<String, Object> content(String mediaType, Map<String, Object> schema) {
        return Map.of(mediaType, Map.of("schema", schema));
    }
}
