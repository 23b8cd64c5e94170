package dev.headrace.systemtests.packages;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.systemtests.harness.Checkout;
import dev.headrace.systemtests.harness.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;

/**
 * Plain processes in place of containers of the Dockerfile's image. Each name gets a loopback address of its own, so
 * that ports and names stay as the files have them. Only the bound address and the volume's path are replaced.
 */
final class Containers {
    private final Installation installed;
    private final String subnet = "127." + ThreadLocalRandom.current().nextInt(10, 250) + "."
            + ThreadLocalRandom.current().nextInt(250) + ".";
    private final Map<String, String> addresses = new LinkedHashMap<>();
    private final Map<String, String> imageVariables = new HashMap<>();
    private final Path hosts;
    private String volume;

    Containers(Installation installed, List<String> names) throws IOException {
        this.installed = installed;
        installed.makeReadOnly();
        names.forEach(name -> addresses.put(name, subnet + (addresses.size() + 1)));
        hosts = hostsFile("hosts", addresses);
        List<String> dockerfile = Files.readAllLines(Checkout.root().resolve("Dockerfile"));
        assertThat(dockerfile).contains("ENTRYPOINT [\"headrace\"]");
        for (String line : dockerfile) {
            if (line.startsWith("ENV ")) {
                for (String pair : line.substring("ENV ".length()).split(" ", -1)) {
                    imageVariables.put(pair.split("=", 2)[0], pair.split("=", 2)[1]);
                }
            } else if (line.startsWith("VOLUME ")) {
                volume = line.substring("VOLUME ".length());
            }
        }
        assertThat(imageVariables).containsEntry("HEADRACE_BIND", "0.0.0.0");
        assertThat(imageVariables.get("HEADRACE_DATA_DIR")).startsWith(volume + "/");
    }

    String volume() {
        return volume;
    }

    String addressOf(String name) {
        return addresses.get(name);
    }

    /** One that no container has. */
    String outsideAddress() {
        return subnet + 200;
    }

    Installation.Started start(String name, Map<String, String> given, List<String> arguments) {
        // A node on loopback would not ask for it.
        assertThat(arguments.contains("--insecure") || "true".equals(given.get("HEADRACE_INSECURE")))
                .as("the waiver that a node needs beyond loopback")
                .isTrue();
        var variables = new HashMap<>(imageVariables);
        variables.putAll(given);
        variables.put("HEADRACE_BIND", addressOf(name));
        variables.compute(
                "HEADRACE_DATA_DIR",
                (key, path) -> path.replace(volume, installed.work.resolve(name).toString()));
        variables.putAll(resolving(hosts));
        return installed.start(installed.headrace(variables, arguments));
    }

    /** Runs a command as another container would. */
    String inside(String stdin, String command) {
        return run(hosts, stdin, command);
    }

    /** Runs a command that knows no container's name. */
    String outside(String stdin, String command) throws IOException {
        return run(hostsFile("outside", Map.of("localhost", outsideAddress())), stdin, command);
    }

    private String run(Path names, String stdin, String command) {
        return Processes.run(installed.headrace(resolving(names), List.of(command.split(" "))), stdin)
                .requireSuccess();
    }

    private static Map<String, String> resolving(Path names) {
        return Map.of("JAVA_OPTS", "-XX:TieredStopAtLevel=1 -Djdk.net.hosts.file=" + names);
    }

    private Path hostsFile(String name, Map<String, String> known) throws IOException {
        return Files.writeString(
                installed.work.resolve(name),
                known.entrySet().stream()
                        .map(each -> each.getValue() + " " + each.getKey() + "\n")
                        .collect(Collectors.joining()));
    }
}
