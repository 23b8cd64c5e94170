package dev.headrace.systemtests.harness;

import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Map;
import javax.net.SocketFactory;

/** One broker process with a scratch directory and ports of its own. A cluster is several of these. */
public interface Broker extends AutoCloseable {
    /** Where clients connect. It stays the same across restarts. */
    InetSocketAddress address();

    /** The value for a client's {@code bootstrap.servers}. */
    default String bootstrap() {
        return address().getHostString() + ":" + address().getPort();
    }

    /** What a Kafka client needs to reach it. */
    default Map<String, Object> clientSettings() {
        return Map.of("bootstrap.servers", bootstrap());
    }

    /** Makes connections of the kind that its client port takes. */
    default SocketFactory sockets() {
        return SocketFactory.getDefault();
    }

    /** The process id of the broker's JVM. */
    long pid();

    boolean isRunning();

    /** Starts the process and returns at once, so that several brokers can start together. */
    void launch();

    /** Waits until the launched process says that it serves clients; fails with the end of its log otherwise. */
    void awaitReady();

    /** Sends SIGTERM, waits for the process to end and returns its exit code. */
    int stop();

    /** Sends SIGKILL and waits for the process to end. */
    void kill();

    /** Sends SIGSTOP: the process keeps its connections and does nothing. */
    void pause();

    /** Sends SIGCONT. */
    void resume();

    /** Stops the process if it runs, then starts it on the same ports and directory and waits until it is ready. */
    default void restart() {
        if (isRunning()) {
            stop();
        }
        launch();
        awaitReady();
    }

    Path dataDirectory();

    /** Standard output and error of every launch so far. */
    Path logFile();

    /** Kills the process and removes its directory. */
    @Override
    void close();
}
