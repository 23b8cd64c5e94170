package dev.headrace.server.http;

import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The JSON Schema of a record. It names no Java class, so that renaming one breaks no generated client. */
enum Schemas {
    /** As {@link JsonRecords} reads it. */
    BODY,
    /** As {@link Json} writes it: with every field, and open to those of later releases. */
    REPLY;

    Map<String, Object> of(Class<?> record) {
        var properties = new TreeMap<String, Object>();
        var required = new ArrayList<String>();
        for (RecordComponent field : record.getRecordComponents()) {
            properties.put(field.getName(), of(field.getAnnotatedType()));
            boolean optional =
                    field.getType() == boolean.class || field.getAnnotatedType().isAnnotationPresent(Nullable.class);
            if (this == REPLY || !optional) {
                required.add(field.getName());
            }
        }
        var schema = new HashMap<String, Object>(Map.of("type", "object", "properties", properties));
        if (!required.isEmpty()) {
            schema.put("required", required);
        }
        if (this == BODY) {
            schema.put("additionalProperties", false);
        }
        return schema;
    }

    private Map<String, Object> of(AnnotatedType declared) {
        var schema = new HashMap<>(present(declared));
        if (declared.isAnnotationPresent(Nullable.class)) {
            schema.computeIfPresent("type", (key, type) -> List.of(type, "null"));
            schema.computeIfPresent(
                    "enum",
                    (key, words) -> Stream.concat(((List<?>) words).stream(), Stream.of((Object) null))
                            .toList());
        }
        return schema;
    }

    private Map<String, Object> present(AnnotatedType declared) {
        if (declared instanceof AnnotatedParameterizedType generic) {
            AnnotatedType[] arguments = generic.getAnnotatedActualTypeArguments();
            return arguments.length == 2
                    ? Map.of("type", "object", "additionalProperties", of(arguments[1]))
                    : Map.of("type", "array", "items", of(arguments[0]));
        }
        var type = (Class<?>) declared.getType();
        if (type.isRecord()) {
            return of(type);
        }
        if (type.isSealed()) {
            return Map.of(
                    "anyOf",
                    Stream.of(type.getPermittedSubclasses()).map(this::of).toList());
        }
        if (type.isEnum()) {
            return Map.of("type", "string", "enum", JsonRecords.wordsOf(type));
        }
        return switch (type.getSimpleName()) {
            case "String" -> Map.of("type", "string");
            case "boolean", "Boolean" -> Map.of("type", "boolean");
            case "int", "Integer" -> Map.of("type", "integer", "format", "int32");
            case "long", "Long" -> Map.of("type", "integer", "format", "int64");
            default -> throw new IllegalArgumentException("The API has no place for a " + type);
        };
    }
}
