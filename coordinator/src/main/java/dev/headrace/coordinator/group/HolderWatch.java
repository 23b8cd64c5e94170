package dev.headrace.coordinator.group;

import java.util.concurrent.CompletableFuture;

/** Keeps partitions' leaders up with who holds what. */
public interface HolderWatch {
    HolderWatch NONE = new HolderWatch() {
        @Override
        public void changed(String groupId) {}

        @Override
        public CompletableFuture<Boolean> told(String groupId) {
            return CompletableFuture.completedFuture(true);
        }
    };

    /** The group's holders may have changed. It is called on the coordinator's thread, for each record. */
    void changed(String groupId);

    /**
     * Completes with true once every live node knows the group's holders as they are now, or soon with false. It never
     * fails. Any thread may call.
     */
    CompletableFuture<Boolean> told(String groupId);
}
