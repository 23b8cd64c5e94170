package dev.headrace.server.metrics;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.headrace.coordinator.GroupCoordinator;
import java.util.List;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.ListGroupsResponseData;
import org.apache.kafka.common.protocol.Errors;

/** The groups that this node coordinates. They are NaN while it loads them, or if it does not answer in time. */
public record GroupMetrics(GroupCoordinator coordinator) implements MetricSource {
    private static final long WAIT_SECONDS = 2;
    private static final List<String> STATES =
            List.of("Empty", "PreparingRebalance", "CompletingRebalance", "Assigning", "Reconciling", "Stable");

    @Override
    public void report(Samples samples) {
        var silence = new ListGroupsResponseData().setErrorCode(Errors.REQUEST_TIMED_OUT.code());
        ListGroupsResponseData listed = coordinator
                .list(new ListGroupsRequestData())
                .completeOnTimeout(silence, WAIT_SECONDS, SECONDS)
                .join();
        for (String state : STATES) {
            String name = "headrace_groups";
            String help = "Groups that this node coordinates";
            if (listed.errorCode() == Errors.NONE.code()) {
                long count = listed.groups().stream()
                        .filter(group -> group.groupState().equals(state))
                        .count();
                samples.gauge(name, help, count, "state", state);
            } else {
                samples.unknownGauge(name, help, "state", state);
            }
        }
    }
}
