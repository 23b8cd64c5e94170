package dev.headrace.systemtests.packages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.headrace.systemtests.harness.Checkout;
import dev.headrace.systemtests.harness.Processes;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.yaml.snakeyaml.Yaml;

@Tag("packages")
class ContainerFilesTest {
    @AutoClose
    private final Installation installed = new Installation();

    ContainerFilesTest() throws IOException {}

    @Test
    void composeServesContainersAndTheHost() throws Exception {
        JsonNode services = documents("compose.yaml").get(0).get("services");
        List<String> names = services.propertyStream().map(Map.Entry::getKey).toList();
        var containers = new Containers(installed, names);
        List<PublishedPort> published = new ArrayList<>();
        try {
            for (String name : names) {
                JsonNode service = services.get(name);
                Map<String, String> variables = new HashMap<>();
                service.get("environment").forEachEntry((key, value) -> variables.put(key, value.asText()));
                assertThat(texts(service.get("volumes"))).containsExactly(name + ":" + containers.volume());
                containers.start(name, variables, texts(service.get("command")));
                String[] mapping = service.at("/ports/0").asText().split(":", -1);
                published.add(new PublishedPort(
                        containers.outsideAddress(),
                        Integer.parseInt(mapping[1]),
                        containers.addressOf(name),
                        Integer.parseInt(mapping[2])));
            }
            for (String name : names) {
                List<String> check = texts(services.get(name).at("/healthcheck/test")).stream()
                        .skip(1)
                        .map(word -> word.replace("localhost", containers.addressOf(name)))
                        .toList();
                await().atMost(Processes.PATIENCE)
                        .until(() ->
                                Processes.run(new ProcessBuilder(check), "").exitCode() == 0);
            }

            containers.inside("", "topic create orders --partitions 3 --replicas 3 --server headrace-1:9092");
            containers.inside("from a container\n", "topic produce orders --server headrace-2:9092");

            assertThat(containers.outside("", "topic consume orders --server localhost:19092"))
                    .isEqualTo("from a container\n");
        } finally {
            for (PublishedPort port : published) {
                port.close();
            }
        }
    }

    @Test
    void theStatefulSetFormsPassesItsProbesAndTakesAFourthPod() throws Exception {
        Map<String, JsonNode> byKind = new HashMap<>();
        documents("dist/kubernetes/headrace.yaml")
                .forEach(each -> byKind.put(each.get("kind").asText(), each));
        JsonNode set = byKind.get("StatefulSet");
        JsonNode labels = set.at("/spec/template/metadata/labels");
        String service = byKind.get("Service").at("/metadata/name").asText();
        assertThat(set.at("/spec/serviceName").asText()).isEqualTo(service);
        assertThat(byKind.get("Service").at("/spec/selector")).isEqualTo(labels);
        assertThat(byKind.get("PodDisruptionBudget").at("/spec/selector/matchLabels"))
                .isEqualTo(labels);
        List<String> pods = IntStream.rangeClosed(0, set.at("/spec/replicas").asInt())
                .mapToObj(index -> set.at("/metadata/name").asText() + "-" + index + "." + service + ".shop.svc")
                .toList();
        var containers = new Containers(installed, pods);
        JsonNode container = set.at("/spec/template/spec/containers/0");
        assertThat(container.at("/volumeMounts/0/mountPath").asText()).isEqualTo(containers.volume());

        pods.forEach(pod -> startPod(containers, container, pod));

        for (String pod : pods) {
            for (String probe : List.of("startupProbe", "readinessProbe", "livenessProbe")) {
                await().atMost(Processes.PATIENCE)
                        .ignoreExceptionsInstanceOf(IOException.class)
                        .until(() -> status(containers.addressOf(pod), container, probe) == 200);
            }
        }
        assertThat(containers.inside("", "node list --server " + pods.get(3) + ":9092"))
                .contains(pods);
    }

    private static void startPod(Containers containers, JsonNode container, String host) {
        Map<String, String> fields = Map.of("metadata.name", host.split("\\.", 2)[0], "metadata.namespace", "shop");
        // The first is what Kubernetes adds for a Service of this name.
        Map<String, String> variables = new HashMap<>(Map.of("HEADRACE_PORT", "tcp://127.0.0.1:9092"));
        List<String> arguments = new ArrayList<>(texts(container.get("args")));
        for (JsonNode variable : container.get("env")) {
            String name = variable.get("name").asText();
            String value =
                    fields.get(variable.at("/valueFrom/fieldRef/fieldPath").asText());
            variables.put(name, value);
            arguments.replaceAll(word -> word.replace("$(" + name + ")", value));
        }
        containers.start(host, variables, arguments);
    }

    private static int status(String address, JsonNode container, String probe) throws IOException {
        JsonNode get = container.get(probe).get("httpGet");
        int port = container
                .get("ports")
                .valueStream()
                .filter(each -> each.get("name").equals(get.get("port")))
                .findAny()
                .orElseThrow()
                .get("containerPort")
                .asInt();
        URI uri = URI.create("http://" + address + ":" + port + get.get("path").asText());
        return ((HttpURLConnection) uri.toURL().openConnection(Proxy.NO_PROXY)).getResponseCode();
    }

    private static List<JsonNode> documents(String path) throws IOException {
        List<JsonNode> all = new ArrayList<>();
        new Yaml()
                .loadAll(Files.readString(Checkout.root().resolve(path)))
                .forEach(document -> all.add(new ObjectMapper().valueToTree(document)));
        return all;
    }

    private static List<String> texts(JsonNode array) {
        return array.valueStream().map(JsonNode::asText).toList();
    }
}
