package dev.headrace.server.http;

import com.fasterxml.jackson.databind.JsonNode;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads JSON into a record, and converts nothing: a misspelled {@code dryRun} or a {@code "force": "no"} must not pass
 * for something else. Errors name the field and never its value, which may be a secret.
 */
final class JsonRecords {
    private JsonRecords() {}

    static <T extends Record> T read(JsonNode json, Class<T> type) {
        return type.cast(record(json, type, ""));
    }

    private static Object record(JsonNode json, Class<?> type, String path) {
        expect(json.isObject(), path, "an object");
        RecordComponent[] components = type.getRecordComponents();
        List<String> names = Stream.of(components).map(RecordComponent::getName).toList();
        for (Map.Entry<String, JsonNode> field : json.properties()) {
            if (!names.contains(field.getKey())) {
                throw wrong(
                        child(path, field.getKey()),
                        "is unknown. "
                                + (names.isEmpty() ? "Send none" : "The fields are " + String.join(", ", names)));
            }
        }
        @Nullable Object[] values = new Object[components.length];
        for (int i = 0; i < components.length; i++) {
            JsonNode given = json.path(names.get(i));
            values[i] = given.isMissingNode() && components[i].getType() == boolean.class
                    ? (Object) false
                    : value(given, components[i].getAnnotatedType(), child(path, names.get(i)));
        }
        return construct(type, values);
    }

    private static @Nullable Object value(JsonNode json, AnnotatedType declared, String path) {
        if ((json.isNull() || json.isMissingNode()) && declared.isAnnotationPresent(Nullable.class)) {
            return null;
        }
        if (json.isMissingNode()) {
            throw wrong(path, "is missing. Add it");
        }
        if (declared instanceof AnnotatedParameterizedType generic) {
            AnnotatedType[] arguments = generic.getAnnotatedActualTypeArguments();
            return ((ParameterizedType) generic.getType()).getRawType().equals(Map.class)
                    ? map(json, arguments[1], path)
                    : list(json, arguments[0], path);
        }
        var type = (Class<?>) declared.getType();
        return type.isRecord() ? record(json, type, path) : scalar(json, type, path);
    }

    private static Object scalar(JsonNode json, Class<?> type, String path) {
        if (type == String.class) {
            expect(json.isTextual(), path, "a string");
            return json.textValue();
        }
        if (type == boolean.class || type == Boolean.class) {
            expect(json.isBoolean(), path, "true or false");
            return json.booleanValue();
        }
        if (type == int.class || type == Integer.class) {
            expect(json.isIntegralNumber() && json.canConvertToInt(), path, "a whole number of at most 32 bits");
            return json.intValue();
        }
        if (type == long.class || type == Long.class) {
            expect(json.isIntegralNumber() && json.canConvertToLong(), path, "a whole number of at most 64 bits");
            return json.longValue();
        }
        if (type.isEnum()) {
            List<String> words = wordsOf(type);
            expect(json.isTextual() && words.contains(json.textValue()), path, "one of " + String.join(", ", words));
            return type.getEnumConstants()[words.indexOf(json.textValue())];
        }
        throw new IllegalArgumentException("A request cannot hold a " + type);
    }

    static List<String> wordsOf(Class<?> anEnum) {
        return Stream.of(anEnum.getEnumConstants())
                .map(constant -> wordOf(((Enum<?>) constant).name()))
                .toList();
    }

    static String wordOf(String constantName) {
        return constantName.toLowerCase(Locale.ROOT).replace('_', '-');
    }

    private static Object list(JsonNode json, AnnotatedType element, String path) {
        expect(json.isArray(), path, "an array");
        List<@Nullable Object> values = new ArrayList<>();
        for (JsonNode each : json) {
            values.add(value(each, element, path + "[" + values.size() + "]"));
        }
        return Collections.unmodifiableList(values);
    }

    private static Object map(JsonNode json, AnnotatedType element, String path) {
        expect(json.isObject(), path, "an object");
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        for (Map.Entry<String, JsonNode> field : json.properties()) {
            values.put(field.getKey(), value(field.getValue(), element, child(path, field.getKey())));
        }
        return Collections.unmodifiableMap(values);
    }

    private static Object construct(Class<?> type, @Nullable Object[] values) {
        try {
            Constructor<?> canonical = type.getDeclaredConstructor(Stream.of(type.getRecordComponents())
                    .map(RecordComponent::getType)
                    .toArray(Class<?>[]::new));
            canonical.setAccessible(true);
            return canonical.newInstance(values);
        } catch (ReflectiveOperationException e) {
            if (e instanceof InvocationTargetException && e.getCause() instanceof Refusal refusal) {
                throw refusal;
            }
            throw new IllegalStateException("Cannot make a " + type, e);
        }
    }

    private static String child(String path, String name) {
        return path.isEmpty() ? name : path + "." + name;
    }

    private static void expect(boolean met, String path, String what) {
        if (!met) {
            throw path.isEmpty()
                    ? Problem.badRequest("The body must be a JSON object.")
                    : wrong(path, "must be " + what);
        }
    }

    private static Problem wrong(String path, String how) {
        return Problem.badRequest("The field " + Text.quote(path) + " " + how + ".")
                .with("field", path);
    }
}
