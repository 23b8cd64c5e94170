package dev.headrace.systemtests.interop;

import static dev.headrace.systemtests.fixtures.Patience.eventually;

import dev.headrace.systemtests.harness.Broker;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.record.internal.CompressionType;
import org.awaitility.core.ConditionFactory;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Starts the client programs of one test, ends them after it, and adds their logs to its failure. */
final class Programs implements AfterEachCallback {
    private final Broker broker;
    private final Map<String, String> variables;
    private final List<Program> started = new ArrayList<>();

    Programs(Broker broker) {
        this(broker, Map.of());
    }

    /** The programs also get these environment variables. */
    Programs(Broker broker, Map<String, String> variables) {
        this.broker = broker;
        this.variables = variables;
    }

    Program producer(Client client, String topic, CompressionType codec) {
        return start(client, "produce", broker.bootstrap(), topic, codec.name);
    }

    Program consumer(Client client, String topic, String group) {
        return start(client, "consume", broker.bootstrap(), topic, group);
    }

    /** A consumer with {@code group.protocol=consumer}. A subscription that begins with {@code ^} is a pattern. */
    Program member(Client client, String subscription, String group, @Nullable String instanceId) {
        return start(client, "member", broker.bootstrap(), subscription, group, instanceId == null ? "-" : instanceId);
    }

    /** A consumer with settings of its client's own, each as NAME=VALUE. */
    Program tuned(Client client, String topic, String group, List<String> settings) {
        List<String> arguments = new ArrayList<>(List.of("tuned", broker.bootstrap(), topic, group));
        arguments.addAll(settings);
        return start(client, arguments.toArray(String[]::new));
    }

    /** A wait that fails at once when any program does. */
    ConditionFactory await(String what) {
        return eventually(what).failFast(() -> started.forEach(Program::requireNoFailure));
    }

    private Program start(Client client, String... arguments) {
        var program = new Program(client, variables, arguments);
        started.add(program);
        return program;
    }

    @Override
    public void afterEach(ExtensionContext test) {
        test.getExecutionException()
                .ifPresent(failure ->
                        started.forEach(program -> failure.addSuppressed(new AssertionError(program.report()))));
        started.forEach(Program::close);
    }
}
