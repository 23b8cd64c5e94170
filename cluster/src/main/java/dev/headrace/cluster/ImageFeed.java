package dev.headrace.cluster;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The current image and those who follow it. One thread at a time publishes; any may read or subscribe. */
public final class ImageFeed {
    private final List<Cluster.Listener> listeners = new CopyOnWriteArrayList<>();
    private volatile ClusterImage image = ClusterImage.EMPTY;

    public ClusterImage image() {
        return image;
    }

    public synchronized Cluster.Subscription subscribe(Cluster.Listener listener) {
        listener.changed(ClusterImage.EMPTY, image);
        listeners.add(listener);
        return () -> unsubscribe(listener);
    }

    private synchronized void unsubscribe(Cluster.Listener listener) {
        listeners.remove(listener);
    }

    /** Makes the image current and tells every listener, even after one has thrown; then throws what that one did. */
    public synchronized void publish(ClusterImage next) {
        ClusterImage before = image;
        if (next.equals(before)) {
            return;
        }
        image = next;
        RuntimeException failure = null;
        for (Cluster.Listener listener : listeners) {
            try {
                listener.changed(before, next);
            } catch (RuntimeException e) {
                if (failure == null) {
                    failure = e;
                } else {
                    failure.addSuppressed(e);
                }
            }
        }
        if (failure != null) {
            throw failure;
        }
    }
}
