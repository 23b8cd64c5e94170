package dev.headrace.systemtests.ecosystem;

import static dev.headrace.systemtests.fixtures.Patience.eventually;

import dev.headrace.systemtests.fixtures.BrokerUnderTest;
import dev.headrace.systemtests.harness.Broker;
import dev.headrace.systemtests.harness.Checkout;
import dev.headrace.systemtests.harness.Cluster;
import dev.headrace.systemtests.harness.Health;
import dev.headrace.systemtests.harness.Processes;
import dev.headrace.systemtests.load.Anomalies;
import dev.headrace.systemtests.load.Remains;
import dev.headrace.systemtests.load.Worker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Three nodes and the applications that use them. All their logs are kept under {@code target/cluster-tests}. */
final class Site implements BeforeEachCallback, AfterEachCallback {
    private final List<Application> applications = new CopyOnWriteArrayList<>();
    private final List<Endpoint> endpoints = new ArrayList<>();
    private Cluster<? extends Broker> cluster;
    private Path logs;

    @Override
    public void beforeEach(ExtensionContext test) throws IOException {
        logs = Files.createDirectories(Checkout.root()
                .resolve("system-tests/target/cluster-tests")
                .resolve(test.getRequiredTestClass().getSimpleName()));
        cluster = BrokerUnderTest.threeNodes();
        cluster.start();
        Health.awaitWhole(cluster);
        connect(cluster.bootstrap());
    }

    @Override
    public void afterEach(ExtensionContext test) {
        test.getExecutionException()
                .ifPresent(failure ->
                        applications.forEach(each -> failure.addSuppressed(new AssertionError(each.report()))));
        applications.forEach(Application::kill);
        endpoints.forEach(Endpoint::close);
        cluster.keepLogs(logs);
        var anomalies = new Anomalies();
        Remains.checkLogLines(cluster.logLines(), anomalies);
        cluster.close();
        anomalies.requireNone();
    }

    Cluster<? extends Broker> cluster() {
        return cluster;
    }

    /** The clients of the three nodes. */
    Endpoint endpoint() {
        return endpoints.get(0);
    }

    /** Clients of any cluster, which last as long as the test. */
    Endpoint connect(String bootstrap) {
        var endpoint = new Endpoint(bootstrap, this::await);
        endpoints.add(endpoint);
        return endpoint;
    }

    Application start(String name, ProcessBuilder command) {
        var application = new Application(command, logs.resolve(name + ".log"));
        applications.add(application);
        return application;
    }

    /** A wait that fails at once when any application does. */
    ConditionFactory await(String what) {
        return eventually(what)
                .atMost(Processes.PATIENCE)
                .failFast(() -> applications.forEach(Application::requireNoFailure));
    }

    /**
     * Kills and restarts each node in turn, each time in the middle of a transaction of the applications.
     *
     * @param destination the cluster that the applications write to
     * @param wave sends some input and waits for its results; it has to succeed while a node is down
     */
    void killEachNodeDuring(Endpoint destination, Runnable wave) {
        wave.run();
        try (var waves = new Worker("waves", () -> {
            wave.run();
            return true;
        })) {
            for (Broker node : cluster.nodes()) {
                await(node + " is killed in a transaction").until(() -> {
                    waves.requireNoFailure();
                    return killIfInTransaction(node, destination);
                });
                // The first may have been all but done.
                waves.awaitSteps(2);
                node.restart();
                Health.awaitWhole(cluster);
            }
            waves.awaitSteps(2);
        }
    }

    /** The applications stand still meanwhile, or the transaction that is seen would be over before the kill. */
    private boolean killIfInTransaction(Broker node, Endpoint destination) {
        applications.forEach(application -> application.signal("STOP"));
        try {
            // A node that is only read from leads nothing that is written.
            boolean midway = destination.leadersInOpenTransactions().stream()
                    .anyMatch(leader -> !destination.equals(endpoint())
                            || cluster.processOf(leader).equals(node));
            if (midway) {
                node.kill();
            }
            return midway;
        } finally {
            applications.forEach(application -> application.signal("CONT"));
        }
    }
}
