package dev.headrace.server.views;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.View;
import dev.headrace.coordinator.claimed.ViewKeeper;
import dev.headrace.coordinator.steer.Tasks;
import dev.headrace.protocol.Scheduler;
import dev.headrace.server.groups.Coordinators;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.Uuid;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the views that have outlived their use, among those of the groups that this node coordinates: the group expired
 * or changed, or a crash came between its deletion and theirs. It looks only while any group has a view. The
 * coordinator's thread owns it.
 */
public final class LeftoverViews implements Cluster.Listener, AutoCloseable {
    private static final long INTERVAL_MS = 2_000;
    private static final Logger LOG = LoggerFactory.getLogger(LeftoverViews.class);

    private final Cluster cluster;
    private final ViewKeeper keeper;
    private final Scheduler thread;

    /** A look is planned or under way. */
    private boolean busy;

    private volatile boolean closed;

    /** Subscribe it to the cluster next. */
    public LeftoverViews(Cluster cluster, ViewKeeper keeper, Scheduler thread) {
        this.cluster = cluster;
        this.keeper = keeper;
        this.thread = thread;
    }

    @Override
    public void changed(ClusterImage before, ClusterImage after) {
        if (!before.views().equals(after.views())) {
            Tasks.offer(thread, this::plan);
        }
    }

    private void plan() {
        if (!busy && !closed && cluster.image().views().all().stream().anyMatch(view -> view.groupId() != null)) {
            busy = true;
            thread.schedule(INTERVAL_MS, this::look);
        }
    }

    private void look() {
        if (closed) {
            return;
        }
        var tidyings = new ArrayList<CompletableFuture<?>>();
        coordinatedHere(cluster.image()).forEach((groupId, viewIds) -> tidyings.add(keeper.tidy(groupId, viewIds)));
        var unused = CompletableFuture.allOf(tidyings.toArray(CompletableFuture<?>[]::new))
                .whenComplete((done, failure) -> {
                    if (failure != null) {
                        LOG.debug("The views of groups could not all be checked, and will be again", failure);
                    }
                    Tasks.offer(thread, () -> {
                        busy = false;
                        plan();
                    });
                });
    }

    private Map<String, List<Uuid>> coordinatedHere(ClusterImage image) {
        var byGroup = new HashMap<String, List<Uuid>>();
        for (View view : image.views().all()) {
            String groupId = view.groupId();
            ClusterNode coordinator = groupId == null ? null : Coordinators.coordinatorOf(groupId, image);
            if (coordinator != null && coordinator.id() == cluster.localNodeId()) {
                byGroup.computeIfAbsent(groupId, id -> new ArrayList<>()).add(view.id());
            }
        }
        return byGroup;
    }

    @Override
    public void close() {
        closed = true;
    }
}
