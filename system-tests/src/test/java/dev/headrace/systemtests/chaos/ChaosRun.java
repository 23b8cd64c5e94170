package dev.headrace.systemtests.chaos;

import dev.headrace.systemtests.chaos.Nemesis.Repertoire;
import dev.headrace.systemtests.harness.Cluster;
import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.harness.Health;
import dev.headrace.systemtests.load.History;
import dev.headrace.systemtests.load.Reader;
import dev.headrace.systemtests.load.Remains;
import dev.headrace.systemtests.load.Rest;
import dev.headrace.systemtests.load.Topics;
import dev.headrace.systemtests.load.View;
import dev.headrace.systemtests.load.Writers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseTopic;
import org.jspecify.annotations.Nullable;

/** Keeps clients busy on a cluster under faults, and then checks all that they were told. */
final class ChaosRun implements AutoCloseable {
    private static final int PARTITIONS = 3;
    private static final int REPLICAS = 3;
    /** Two writers then give each partition about 100 KB a second. */
    private static final Duration WRITER_PAUSE = Duration.ofMillis(40);
    /** Keeps every outage well below the time for which producers retry. */
    private static final int MAX_EPISODES_WITHOUT_RECOVERY = 3;

    /** Faults, and the recovery from them. */
    private interface Round {
        void run() throws Exception;
    }

    private final Cluster<HeadraceBroker> cluster;
    private final History history = new History(Topics.OF_EACH_KIND, PARTITIONS);
    private final long seed;
    private final @Nullable Everything everything;
    private final Nemesis nemesis;
    private final Consumer<String> diary;
    private final List<Workload> workloads = new ArrayList<>();

    ChaosRun(Cluster<HeadraceBroker> cluster, long seed, @Nullable Everything everything, Consumer<String> diary) {
        this.cluster = cluster;
        this.seed = seed;
        this.everything = everything;
        this.diary = diary;
        nemesis = new Nemesis(cluster, seed, history, diary);
    }

    /** Throws at the first sign of an anomaly. */
    void run(Duration time) throws Exception {
        cluster.nodes().forEach(HeadraceBroker::useOwnRack);
        cluster.start();
        Health.awaitWhole(cluster);
        Topics.create(cluster.clientSettings(), history, REPLICAS);
        try (Admin admin = admin()) {
            admin.createTopics(Accounts.topics()).all().get();
        }
        nemesis.awaitRecovery();
        diary.accept("started");
        Ledger ledger = suffer(time);

        diary.accept("check");
        Rest.awaitEven(cluster, history);
        history.checkAgainstLeaders(cluster.clientSettings());
        check(ledger);
        List<String> findings = workloads.stream().map(Workload::check).toList();
        if (everything != null) {
            everything.checkNodes(history.anomalies());
        }
        Remains.stopAndCheck(cluster, history, nemesis.expectedErrors());
        history.anomalies().requireNone();

        int records = history.partitions().stream()
                .mapToInt(partition -> history.of(partition).acknowledgedCount())
                .sum();
        findings.forEach(diary);
        diary.accept("Faults: " + nemesis.summary());
        diary.accept("No anomaly in " + records + " records, " + ledger + ".");
    }

    private Ledger suffer(Duration time) throws Exception {
        Map<String, Object> clientSettings = cluster.clientSettings();
        try (var first = writers(1);
                var second = writers(2);
                var administrator = new Administrator(clientSettings);
                var bank = new Bank(cluster, seed, history.anomalies(), diary)) {
            var classic = new KafkaGroup(clientSettings, history.group(), () -> new Reader(clientSettings, history));
            workloads.add(classic);
            Round round = () -> round(List.of(first, second), administrator, bank);
            if (everything == null) {
                repeat(round, time, 1);
                // Only with everything must it read to the end.
                workloads.remove(classic);
                classic.leave();
            } else {
                workloads.addAll(everything.startClients(history, seed));
                sufferEverything(everything, round, time);
            }
            first.finish();
            second.finish();
            for (Workload workload : workloads) {
                workload.finish();
            }
            diary.accept("read " + bank.finish());
            return administrator.finish();
        }
    }

    private Writers writers(int id) {
        Map<String, Object> settings = new HashMap<>(Writers.PERSISTENT);
        if (everything == null) {
            return new Writers(cluster.clientSettings(), settings, history, id, WRITER_PAUSE);
        }
        settings.putAll(View.TAGGING);
        // Half the rate, since the disks are in memory and each record has many more readers.
        return new Writers(cluster.clientSettings(), settings, history, id, WRITER_PAUSE.multipliedBy(2));
    }

    /** A restart would hide a leak, so the last third of the time has none. */
    private void sufferEverything(Everything extras, Round round, Duration time) throws Exception {
        Duration third = time.dividedBy(3);
        nemesis.choose(Repertoire.EVERYTHING);
        repeat(round, time.minus(third), 1);
        diary.accept("from here on no process starts or ends");
        nemesis.choose(Repertoire.SURVIVABLE);
        Round measured = () -> {
            round.run();
            extras.sample();
        };
        repeat(measured, third, Levels.MIN_SAMPLES);
    }

    private static void repeat(Round round, Duration time, int minRounds) throws Exception {
        long startNanos = System.nanoTime();
        for (int done = 0; done < minRounds || System.nanoTime() - startNanos < time.toNanos(); done++) {
            round.run();
        }
    }

    private void round(List<Writers> writers, Administrator administrator, Bank bank) throws Exception {
        workloads.forEach(Workload::beginRound);
        inflictEpisodes();
        nemesis.awaitRecovery();
        writers.forEach(each -> each.awaitAcks(1));
        for (Workload workload : workloads) {
            workload.endRound();
        }
        administrator.awaitSuccess();
        bank.awaitProgress();
        Remains.checkLogs(cluster, nemesis.expectedErrors(), history.anomalies());
        history.anomalies().requireNone();
        diary.accept("recovered, with " + cluster.nodes().size() + " nodes");
    }

    private void inflictEpisodes() {
        for (int count = 0; count < MAX_EPISODES_WITHOUT_RECOVERY; count++) {
            if (nemesis.episode()) {
                return;
            }
        }
    }

    private void check(Ledger ledger) throws Exception {
        Map<String, Long> stored = new HashMap<>();
        try (Admin admin = admin()) {
            for (String group : ledger.groups()) {
                OffsetAndMetadata offset = GroupOffsets.of(admin, group).get(Administrator.BOOKMARKED);
                if (offset != null) {
                    stored.put(group, offset.offset());
                }
            }
        }
        ledger.checkOffsets(stored, history.anomalies());
        for (HeadraceBroker node : cluster.nodes()) {
            ledger.checkTopics(node.toString(), topicsOn(node), history.anomalies());
        }
    }

    private Admin admin() {
        return Admin.create(cluster.clientSettings());
    }

    private static Set<String> topicsOn(HeadraceBroker node) {
        return Health.viewOf(node).topics().stream()
                .map(MetadataResponseTopic::name)
                .collect(Collectors.toSet());
    }

    @Override
    public void close() {
        workloads.forEach(Workload::close);
        nemesis.close();
    }
}
