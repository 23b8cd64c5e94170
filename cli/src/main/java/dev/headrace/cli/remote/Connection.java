package dev.headrace.cli.remote;

import dev.headrace.cli.terminal.Address;
import dev.headrace.cli.terminal.Failure;
import dev.headrace.protocol.Text;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.IllegalSaslStateException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.errors.UnsupportedSaslMechanismException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** The stock clients, aimed at a cluster that has answered once. Every call is bounded by the timeout. */
public final class Connection implements AutoCloseable {
    private static final int CONNECT_TIMEOUT_MS = 3_000;

    /** After this long without a first answer, the node is asked over HTTP whether it wants TLS or a login. */
    private static final long ASK_WHY_AFTER_MS = 1_000;

    private final Address server;
    private final Duration timeout;
    private final Access access;
    private final Map<String, Object> security;
    private final Admin admin;
    private List<Node> nodes = List.of();

    private Connection(Address server, Duration timeout, Access access, Map<String, Object> security) {
        this.server = server;
        this.timeout = timeout;
        this.access = access;
        this.security = security;
        Map<String, Object> config = commonConfig();
        config.put(CommonClientConfigs.DEFAULT_API_TIMEOUT_MS_CONFIG, timeoutMs());
        this.admin = Admin.create(config);
    }

    /** Tries the servers in turn. */
    static Connection open(List<Address> servers, Duration timeout, Access access) {
        var problems = new ArrayList<String>();
        String remedy = " Start a node with 'headrace start', or give its client port with --server HOST:PORT.";
        for (Address server : servers) {
            try {
                knock(server);
                return logIn(server, timeout, access);
            } catch (IOException e) {
                problems.add(
                        server + " (" + (e instanceof UnknownHostException ? "no such host" : e.getMessage()) + ")");
            } catch (TimeoutException e) {
                problems.add(server + " (it connects, but neither it nor the address it advertises answered as a"
                        + " broker in " + timeout.toSeconds() + " s; check whether it takes --tls and --login)");
            } catch (KafkaException e) {
                String ofTls = Tls.explain(e);
                remedy = ofTls == null ? remedy : "";
                problems.add(server + " (" + (ofTls == null ? e.getMessage() : ofTls) + ")");
            }
        }
        throw Failure.of("Cannot reach " + String.join(" or ", problems) + "." + remedy);
    }

    private static Connection logIn(Address server, Duration timeout, Access access) {
        String refusal = "";
        for (Map<String, Object> security : access.kafkaSettings()) {
            var connection = new Connection(server, timeout, access, security);
            try {
                connection.greet();
                return connection;
            } catch (SaslAuthenticationException e) {
                connection.close();
                // For a token, the protocol carries only a status in JSON.
                refusal = access.login() instanceof Login.Password ? e.getMessage() : "The login failed";
            } catch (IllegalSaslStateException | UnsupportedSaslMechanismException e) {
                connection.close();
                refusal =
                        "This cluster takes no such login. If it is open, leave the login out (" + e.getMessage() + ")";
            } catch (RuntimeException e) {
                connection.close();
                throw e;
            }
        }
        throw new ShutOut(
                refusal + ". " + Objects.requireNonNull(access.login()).remedy());
    }

    /** Kafka's protocol has no way to say that TLS or a login is missing: the node just closes the connection. */
    private void greet() {
        KafkaFuture<Collection<Node>> answer = admin.describeCluster().nodes();
        var ended = new CompletableFuture<Boolean>();
        var unused = answer.whenComplete((found, failure) -> ended.complete(true));
        boolean prompt = await(ended.completeOnTimeout(false, ASK_WHY_AFTER_MS, TimeUnit.MILLISECONDS));
        if (!prompt && (access.tls() == null || access.login() == null)) {
            // With no login, which this would send where SCRAM does not.
            var anonymous =
                    new HttpApi(List.of(server), Duration.ofMillis(CONNECT_TIMEOUT_MS), new Access(access.tls(), null));
            anonymous.checkAccess(access.login() != null);
        }
        nodes = List.copyOf(await(answer));
    }

    /** The stock client retries a refused connection until its timeout, and then does not say what went wrong. */
    private static void knock(Address server) throws IOException {
        IOException failure = new UnknownHostException(server.host());
        for (InetAddress address : InetAddress.getAllByName(server.host())) {
            try (var socket = new Socket()) {
                socket.connect(new InetSocketAddress(address, server.port().orElseThrow()), CONNECT_TIMEOUT_MS);
                return;
            } catch (IOException e) {
                failure = e;
            }
        }
        throw failure;
    }

    /** The result of an admin call, or the exception that the cluster answered with. */
    public static <T> T await(Future<T> call) {
        try {
            return call.get();
        } catch (ExecutionException e) {
            Throwable cause = e.getCause() instanceof CompletionException wrapper ? wrapper.getCause() : e.getCause();
            throw cause instanceof KafkaException refusal ? refusal : new KafkaException(cause);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Failure.of("Interrupted while waiting for the cluster.", e);
        }
    }

    /** The HTTP API of the node that answered. */
    public HttpApi api() {
        return new HttpApi(List.of(server), timeout, access);
    }

    public Admin admin() {
        return admin;
    }

    public Duration timeout() {
        return timeout;
    }

    /** A consumer that changes nothing unless it is told to commit. The caller closes it. */
    public Consumer<byte[], byte[]> newConsumer(Map<String, Object> overrides) {
        Map<String, Object> config = commonConfig();
        config.put(ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, timeoutMs());
        config.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        config.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        config.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        // Closing waits for the fetch in flight.
        config.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 100);
        config.putAll(overrides);
        return new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    /** An idempotent producer that waits for every in-sync replica. The caller closes it. */
    public Producer<byte[], byte[]> newProducer(Map<String, Object> overrides) {
        Map<String, Object> config = commonConfig();
        config.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, 3 * timeoutMs());
        config.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, 3 * timeoutMs());
        config.putAll(overrides);
        return new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
    }

    public TopicDescription topic(String name) {
        try {
            return await(admin.describeTopics(List.of(name)).allTopicNames())
                    .values()
                    .iterator()
                    .next();
        } catch (UnknownTopicOrPartitionException | InvalidTopicException e) {
            throw Failure.of(
                    "There is no topic " + Text.quote(name)
                            + ". See 'headrace topic list', or make it with 'headrace topic create'.",
                    e);
        } catch (TopicAuthorizationException e) {
            // A Metadata reply has no room for the cluster's own words.
            throw Failure.of(
                    "This user has no right on topic " + Text.quote(name)
                            + ". An administrator can grant one with 'headrace acl add'.",
                    e);
        }
    }

    /** All partitions of a topic, or only the one that the user chose. */
    public List<TopicPartition> partitions(String topic, @Nullable Integer only) {
        int count = topic(topic).partitions().size();
        if (only == null) {
            return IntStream.range(0, count)
                    .mapToObj(i -> new TopicPartition(topic, i))
                    .toList();
        }
        if (only < 0 || only >= count) {
            throw Failure.of(
                    "Topic " + Text.quote(topic) + " has no partition " + only + ". Give 0 to " + (count - 1) + ".");
        }
        return List.of(new TopicPartition(topic, only));
    }

    public Config settings(ConfigResource.Type type, String name) {
        return await(admin.describeConfigs(List.of(new ConfigResource(type, name)))
                        .all())
                .values()
                .iterator()
                .next();
    }

    /** Every setting in force on one of the nodes, the cluster-wide ones among them. */
    public Config nodeSettings() {
        return settings(ConfigResource.Type.BROKER, nodes.get(0).idString());
    }

    /** Empty for a broker that has no name, such as Apache Kafka. */
    public String clusterName() {
        var name = nodeSettings().get("cluster.name");
        return name == null || name.value() == null ? "" : name.value();
    }

    /** Leaves out the partitions that cannot answer, so that one stopped partition does not hide the others. */
    public Map<TopicPartition, Long> offsets(Collection<TopicPartition> partitions, OffsetSpec which) {
        var answers = admin.listOffsets(partitions.stream().distinct().collect(Collectors.toMap(p -> p, p -> which)));
        var offsets = new HashMap<TopicPartition, Long>();
        for (TopicPartition partition : partitions) {
            answers.partitionResult(partition)
                    .toCompletionStage()
                    .thenApply(answer -> Optional.of(answer.offset()))
                    .exceptionally(unavailable -> Optional.empty())
                    .toCompletableFuture()
                    .join()
                    .ifPresent(offset -> offsets.put(partition, offset));
        }
        return offsets;
    }

    /** The cluster's own words for a refusal; a remedy for silence. */
    public Failure explain(KafkaException error) {
        if (error instanceof TimeoutException) {
            String advertised = nodes.stream()
                    .map(node -> Address.of(node.host(), node.port()).toString())
                    .collect(Collectors.joining(", "));
            return Failure.of(
                    "The cluster did not answer in time, so the outcome is unknown. Check /readyz and the log at "
                            + advertised + ", or raise --timeout.",
                    error);
        }
        Throwable cause = error;
        while (cause.getClass() == KafkaException.class && cause.getCause() != null) {
            cause = cause.getCause();
        }
        return Failure.of(cause.getMessage() == null ? cause.toString() : cause.getMessage(), error);
    }

    private Map<String, Object> commonConfig() {
        var config = new HashMap<>(security);
        config.put(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, server.toString());
        config.put(CommonClientConfigs.CLIENT_ID_CONFIG, "headrace-cli");
        config.put(CommonClientConfigs.REQUEST_TIMEOUT_MS_CONFIG, timeoutMs());
        config.put(CommonClientConfigs.METRIC_REPORTER_CLASSES_CONFIG, List.of());
        config.put(CommonClientConfigs.ENABLE_METRICS_PUSH_CONFIG, false);
        return config;
    }

    private int timeoutMs() {
        return (int) timeout.toMillis();
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }
}
