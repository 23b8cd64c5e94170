package dev.headrace.cli.start;

import dev.headrace.cli.remote.AccessOptions;
import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Spelling;
import dev.headrace.protocol.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * What the HEADRACE_ variables say.
 *
 * @param unrelated those that resemble no option. Scripts have variables of their own, so these are only warned of
 */
record Variables(Choices choices, List<String> unrelated) {
    static final String PREFIX = "HEADRACE_";
    private static final String SETTING_PREFIX = PREFIX + "SET_";

    /** Kubernetes describes every Service in variables, and a Service named headrace or headrace-peer collides. */
    private static final Pattern SERVICE_NAME =
            Pattern.compile(".*_(SERVICE_HOST|SERVICE_PORT(_.+)?|PORT_\\d+_(TCP|UDP|SCTP)(_PROTO|_PORT|_ADDR)?)");

    private static final Pattern SERVICE_URL = Pattern.compile("(tcp|udp|sctp)://.*");

    static Variables read(Map<String, String> environment) {
        var options = new HashMap<String, StartOption>();
        for (StartOption option : StartOption.values()) {
            options.put(option.variable().substring(PREFIX.length()), option);
        }
        var found = new Variables(new Choices(), new ArrayList<>());
        new TreeMap<>(environment).forEach((name, text) -> {
            // An env file saved on Windows leaves a carriage return, and a template leaves unset values empty.
            var value = new Given(text.strip(), name);
            if (!name.startsWith(PREFIX)
                    || value.text().isEmpty()
                    || describesService(name, value.text())
                    || AccessOptions.VARIABLES.contains(name)) {
                return;
            }
            String suffix = name.substring(PREFIX.length());
            StartOption option = options.get(suffix);
            Optional<String> meant = Spelling.nearest(suffix, options.keySet());
            if (option != null) {
                found.choices.options.put(option, value);
            } else if (name.startsWith(SETTING_PREFIX)) {
                found.choices.settings.put(settingName(name), value);
            } else if (suffix.equals("SET")) {
                throw Failure.usage(name + " names no setting. Give one variable for each, such as " + SETTING_PREFIX
                        + "NUM_PARTITIONS=3.");
            } else if (meant.isPresent()) {
                throw Failure.usage(
                        "Unknown variable " + Text.quote(name) + ". Did you mean " + PREFIX + meant.get() + "?");
            } else {
                found.unrelated.add(name);
            }
        });
        return found;
    }

    private static boolean describesService(String name, String value) {
        return SERVICE_NAME.matcher(name).matches()
                || (name.endsWith("_PORT") && SERVICE_URL.matcher(value).matches());
    }

    private static String settingName(String variable) {
        return variable.substring(SETTING_PREFIX.length())
                .toLowerCase(Locale.ROOT)
                .replace('_', '.');
    }
}
