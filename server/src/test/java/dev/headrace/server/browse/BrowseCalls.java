package dev.headrace.server.browse;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Topic;
import dev.headrace.protocol.Batches;
import dev.headrace.protocol.Scheduler;
import dev.headrace.server.api.Caller;
import dev.headrace.server.api.records.ProduceHandler;
import dev.headrace.server.calls.Asked;
import dev.headrace.server.filter.Filters;
import dev.headrace.server.groups.Coordinators.Here;
import java.net.InetAddress;
import java.util.List;
import org.apache.kafka.common.security.auth.KafkaPrincipal;

/** The calls that search and append, for the fuzzer. */
public final class BrowseCalls {
    private BrowseCalls() {}

    public static List<Asked> of(Here here, Filters filters, Topic topic) {
        Scheduler thread = here.groups().thread();
        var searches = new Searches(here, filters, thread);
        var starts = List.of(new RecordCalls.Position(0, 1));
        var forward = new Query(topic.id(), starts, Query.NO_TIME, false, "", "a", 10, 100, true);
        var backward = new Query(topic.id(), starts, Long.MAX_VALUE, true, "partition == 0", "", 1, 2, false);
        ClusterImage image = here.cluster().image();

        var produce = new ProduceHandler(here.replicas(), thread, 1 << 20, enrolment -> {
            throw new AssertionError("An append is in no transaction");
        });
        var appends = new Appends(here, produce, thread);
        var caller = new Caller(KafkaPrincipal.ANONYMOUS, InetAddress.getLoopbackAddress(), "default");
        return List.of(
                () -> searches.step(forward, topic, image).thenApply(Findings::shown),
                () -> searches.step(backward, topic, image).thenApply(Findings::shown),
                () -> appends.write(topic.partitionId(0), Batches.record(1, "key", "value"), caller));
    }
}
