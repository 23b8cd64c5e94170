package dev.headrace.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** The records that routes read their bodies as, samples of each, and what it means that one says what its JSON did. */
final class BodyTypes {
    /** By name, since some are private. A test compares this with the source. */
    static final List<Class<? extends Record>> ALL = Stream.of(
                    "server.flow.FlowRequests$Put",
                    "server.flow.FlowRequests$Switch",
                    "server.views.ViewCalls$Create",
                    "server.report.SettingChanges$Change",
                    "server.steering.GroupRequests$Seek",
                    "server.steering.GroupRequests$Pause",
                    "server.steering.GroupRequests$Policy",
                    "server.nodes.Requests$OfOne",
                    "server.nodes.Requests$Remove",
                    "server.nodes.Requests$Heal",
                    "server.nodes.Requests$Forget",
                    "server.token.TokenApi$Wanted",
                    "server.token.TokenApi$Revocation",
                    "server.groups.ClaimedApi$NoFields",
                    "coordinator.claimed.Requests$Registration",
                    "coordinator.claimed.Requests$Heartbeat",
                    "coordinator.claimed.Requests$ClaimRequest",
                    "coordinator.claimed.Requests$Commit",
                    "server.topics.TopicCalls$Create",
                    "server.topics.TopicCalls$Alter",
                    "server.topics.TopicCalls$Grow",
                    "server.browse.RecordCalls$Search",
                    "server.browse.RecordCalls$Write",
                    "server.access.UserApi$Password",
                    "server.access.AclApi$Batch")
            .<Class<? extends Record>>map(BodyTypes::named)
            .toList();

    private BodyTypes() {}

    private static Class<? extends Record> named(String name) {
        try {
            return Class.forName("dev.headrace." + name).asSubclass(Record.class);
        } catch (ClassNotFoundException e) {
            throw new AssertionError(e);
        }
    }

    /** One with every field, and for each field one without it and one that has it in a type that might be converted. */
    static List<String> samples(Class<?> type) {
        var samples = new ArrayList<>(List.of(Json.write(fields(type))));
        for (RecordComponent left : type.getRecordComponents()) {
            Map<String, Object> fields = fields(type);
            Object value = fields.remove(left.getName());
            samples.add(Json.write(fields));
            fields.put(left.getName(), value instanceof Integer number ? (Object) (number + 0.5) : 1);
            samples.add(Json.write(fields));
        }
        return samples;
    }

    private static Map<String, Object> fields(Class<?> type) {
        var fields = new LinkedHashMap<String, Object>();
        for (RecordComponent field : type.getRecordComponents()) {
            Object value = switch (field.getName()) {
                case "slot" -> 0;
                case "to" -> field.getType().isEnum() ? "time" : "06:00";
                case "from" -> field.getType().isEnum() ? "positions" : "22:00";
                case "zone" -> "Europe/Berlin";
                default -> sample(field.getGenericType());
            };
            fields.put(field.getName(), value);
        }
        if (fields.containsKey("positions")) {
            // A search begins in one way only.
            fields.put("offset", null);
            fields.put("timeMs", null);
        }
        return fields;
    }

    private static Object sample(Type declared) {
        if (declared instanceof ParameterizedType generic) {
            Type[] arguments = generic.getActualTypeArguments();
            return arguments.length == 1 ? List.of(sample(arguments[0])) : Map.of("key", sample(arguments[1]));
        }
        var type = (Class<?>) declared;
        if (type.isRecord()) {
            return fields(type);
        }
        if (type.isEnum()) {
            return word(type.getEnumConstants()[0]);
        }
        return type == String.class ? "name" : type == boolean.class || type == Boolean.class ? true : 1;
    }

    private static String word(Object constant) {
        return ((Enum<?>) constant).name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Nothing was converted, dropped or made up. */
    static void assertSays(Object value, JsonNode json) throws ReflectiveOperationException {
        if (value == null) {
            assertThat(json.isNull() || json.isMissingNode())
                    .as("%s is null", json)
                    .isTrue();
        } else if (value instanceof Record) {
            int given = 0;
            for (RecordComponent field : value.getClass().getRecordComponents()) {
                field.getAccessor().setAccessible(true);
                assertSays(field.getAccessor().invoke(value), json.path(field.getName()));
                given += json.has(field.getName()) ? 1 : 0;
            }
            assertThat(json.isObject() && json.size() == given)
                    .as("%s has only fields", json)
                    .isTrue();
        } else if (value instanceof List<?> list) {
            assertThat(json.isArray() && json.size() == list.size())
                    .as("%s is %s", json, list)
                    .isTrue();
            for (int i = 0; i < list.size(); i++) {
                assertSays(list.get(i), json.get(i));
            }
        } else if (value instanceof Map<?, ?> map) {
            assertThat(json.isObject() && json.size() == map.size())
                    .as("%s is %s", json, map)
                    .isTrue();
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                assertSays(entry.getValue(), json.path((String) entry.getKey()));
            }
        } else if (value instanceof String || value instanceof Enum<?>) {
            assertThat(json.textValue()).isEqualTo(value instanceof String ? value : word(value));
        } else {
            assertThat(json.isMissingNode() ? "false" : json.toString()).isEqualTo(value.toString());
        }
    }
}
