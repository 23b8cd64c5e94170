package dev.headrace.cli.terminal;

import dev.headrace.protocol.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The argument of an option that takes KEY=VALUE. The value may itself hold "=". */
public record Assignment(String key, String value) {
    public static Assignment parse(String option, String argument) {
        int equals = argument.indexOf('=');
        if (equals <= 0) {
            throw Failure.usage(option + " takes KEY=VALUE, but was given " + Text.quote(argument) + ".");
        }
        return new Assignment(argument.substring(0, equals), argument.substring(equals + 1));
    }

    /** The settings of a repeated {@code --set}. Two values for one key are refused, since either might be meant. */
    public static Map<String, String> settings(List<String> arguments) {
        return settings("--set", arguments);
    }

    /** The same, for another option or command, which errors name. */
    public static Map<String, String> settings(String origin, List<String> arguments) {
        var settings = new LinkedHashMap<String, String>();
        for (String argument : arguments) {
            Assignment given = parse(origin, argument);
            String earlier = settings.put(given.key().strip(), given.value().strip());
            if (earlier != null && !earlier.equals(given.value().strip())) {
                throw Failure.usage(origin + " gives " + Text.quote(given.key()) + " two values. Remove one.");
            }
        }
        return settings;
    }
}
