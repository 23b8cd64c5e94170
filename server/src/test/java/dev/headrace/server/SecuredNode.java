package dev.headrace.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.headrace.protocol.TestPorts;
import dev.headrace.server.listeners.ListenerOption;
import dev.headrace.server.tls.TestCertificates;
import dev.headrace.server.token.TestProvider;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.Resource;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.security.scram.ScramLoginModule;

/** One node that takes every kind of login, on a plain listener and on one with TLS. */
public final class SecuredNode implements AutoCloseable {
    /** The admin's. It has what JAAS and Basic each have to escape. */
    public static final String PASSWORD = " a\"b\\c:d;é$0 ";

    /** No stored user, but a name for certificates and the provider's tokens that has every right. */
    public static final String OUTSIDER = "outsider";

    private final TestProvider provider = new TestProvider();
    private final int securePort = TestPorts.reserve();
    private final TestCertificates authority;
    private final TestCluster cluster;
    private final Admin admin;

    public SecuredNode(Path directory) throws IOException, ExecutionException, InterruptedException {
        authority = new TestCertificates(directory, "authority");
        Path password = Files.writeString(directory.resolve("admin-password"), PASSWORD);
        var settings = new HashMap<>(authority.nodeSettings());
        settings.putAll(provider.nodeSettings());
        settings.put("ssl.client.auth", "requested");
        settings.put("ssl.truststore.location", authority.authorityFile().toString());
        settings.put("ssl.principal.mapping.rules", "RULE:^CN=(.*)$/$1/");
        settings.put("offsets.topic.num.partitions", "1");
        cluster = new TestCluster(directory, 1, settings);
        cluster.launch(
                1,
                options -> options.adminPasswordFile(password)
                        .listener(ListenerOption.named("default").withTls(false))
                        .listener(ListenerOption.of("secure", securePort)));
        cluster.awaitReady(1);
        admin = Admin.create(adminSettings());
        var everything = new AccessControlEntry("User:" + OUTSIDER, "*", AclOperation.ALL, AclPermissionType.ALLOW);
        admin.createAcls(Stream.of(ResourceType.CLUSTER, ResourceType.TOPIC, ResourceType.GROUP)
                        .map(type -> new ResourcePattern(
                                type, type == ResourceType.CLUSTER ? Resource.CLUSTER_NAME : "*", PatternType.LITERAL))
                        .map(pattern -> new AclBinding(pattern, everything))
                        .toList())
                .all()
                .get();
    }

    public String plain() {
        return cluster.bootstrap();
    }

    public String secure() {
        return "localhost:" + securePort;
    }

    public TestCertificates authority() {
        return authority;
    }

    public TestProvider provider() {
        return provider;
    }

    public Admin admin() {
        return admin;
    }

    /** For Kafka's clients, over TLS. */
    public Map<String, Object> adminSettings() {
        var settings = new HashMap<String, Object>(authority.clientSettings());
        settings.put("bootstrap.servers", secure());
        settings.put("security.protocol", "SASL_SSL");
        settings.put("sasl.mechanism", "SCRAM-SHA-256");
        settings.put("sasl.jaas.config", jaas("admin", PASSWORD));
        return settings;
    }

    public static String jaas(String name, String password) {
        return ScramLoginModule.class.getName() + " required username='" + name + "' password='"
                + password.replace("\\", "\\\\") + "';";
    }

    /** The admin's. */
    public String issueToken() throws IOException, InterruptedException {
        var request = HttpRequest.newBuilder(URI.create("http://" + plain() + "/api/v1/tokens"))
                .header(
                        "Authorization",
                        "Basic " + Base64.getEncoder().encodeToString(("admin:" + PASSWORD).getBytes(UTF_8)))
                .POST(HttpRequest.BodyPublishers.noBody())
                .build();
        String reply = HttpClient.newHttpClient()
                .send(request, HttpResponse.BodyHandlers.ofString())
                .body();
        return new ObjectMapper().readTree(reply).required("token").asText();
    }

    @Override
    public void close() {
        admin.close();
        cluster.close();
        provider.close();
    }
}
