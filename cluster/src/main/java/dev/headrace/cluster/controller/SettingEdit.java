package dev.headrace.cluster.controller;

import dev.headrace.cluster.settings.Catalogue;
import dev.headrace.cluster.settings.Setting;
import dev.headrace.cluster.settings.Settings;
import dev.headrace.protocol.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** A change to one setting, as someone asked for it. */
public record SettingEdit(
        String name, Operation operation, @Nullable String value) {
    /** The last two add to, and take from, a list. */
    public enum Operation {
        SET,
        UNSET,
        APPEND,
        SUBTRACT
    }

    public static SettingEdit set(String name, @Nullable String value) {
        return new SettingEdit(name, Operation.SET, value);
    }

    /** Refuses a setting of those that each node has for itself. */
    public void requireNotIn(Catalogue nodeCatalogue) {
        if (nodeCatalogue.find(name) != null) {
            throw new Refusal(
                    Errors.INVALID_REQUEST,
                    name + " belongs to each node and cannot change while it runs; start the node with --set");
        }
    }

    /** For the audit log. The value of a setting that is not in the catalogue is left out: it may be a password. */
    static String describe(List<SettingEdit> edits, Catalogue catalogue) {
        return edits.stream()
                .map(edit -> edit.describe(catalogue.find(edit.name())))
                .collect(Collectors.joining(", "));
    }

    private String describe(@Nullable Setting<?> setting) {
        String shown = setting == null
                ? "(not shown)"
                // With no default, so that a type for secrets cannot be added without deciding this.
                : switch (setting.type()) {
                    case BOOLEAN, STRING, INT, LONG, DOUBLE, LIST -> String.valueOf(value);
                    case PASSWORD -> "(not shown)";
                };
        return switch (operation) {
            case SET -> name + "=" + shown;
            case UNSET -> "unset " + name;
            case APPEND -> name + "+=" + shown;
            case SUBTRACT -> name + "-=" + shown;
        };
    }

    /** The values given in {@code current} after the edits, checked and normalized, or a {@link Refusal}. */
    static Map<String, String> applyAll(List<SettingEdit> edits, Catalogue catalogue, Settings current) {
        Map<String, String> values = new TreeMap<>(current.given());
        for (SettingEdit edit : edits) {
            if (edit.operation() == Operation.UNSET) {
                // As in Kafka, any name will do: what is asked for, that it be unset, holds afterwards.
                values.remove(edit.name());
            } else {
                Setting<?> setting = catalogue.require(edit.name());
                values.put(edit.name(), setting.normalize(edit.resultFor(setting, current)));
            }
        }
        return values;
    }

    private String resultFor(Setting<?> setting, Settings current) {
        if (value == null) {
            throw new Refusal(Errors.INVALID_CONFIG, name + " has no value; give one, or leave the setting out");
        }
        if (operation == Operation.SET) {
            return value;
        }
        if (setting.type() != Setting.Type.LIST) {
            throw new Refusal(Errors.INVALID_CONFIG, name + " is not a list, so it can only be set or deleted");
        }
        List<String> items = items(current.text(setting));
        if (operation == Operation.APPEND) {
            items.addAll(items(value));
        } else {
            items.removeAll(items(value));
        }
        return String.join(",", items);
    }

    private static List<String> items(String list) {
        List<String> items = new ArrayList<>();
        for (String item : list.split(",", -1)) {
            if (!item.isBlank()) {
                items.add(item.trim());
            }
        }
        return items;
    }
}
