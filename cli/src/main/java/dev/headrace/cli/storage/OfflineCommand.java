package dev.headrace.cli.storage;

import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.directory.DataDirectory;
import dev.headrace.protocol.Text;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A verb that holds a data directory's lock while it works, so that no node starts or runs on it meanwhile. */
public abstract class OfflineCommand implements Callable<Integer> {
    protected final Terminal terminal;

    @Option(names = "--data-dir", paramLabel = "DIR", description = "Default: HEADRACE_DATA_DIR, or else ./data.")
    private @Nullable Path dataDir;

    @Option(names = "--json", description = "Print the result as JSON.")
    protected boolean json;

    protected OfflineCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    /** Refuses wrong usage, before the directory is opened. */
    void checkUsage() {}

    protected DataDirectory open(Path path) throws IOException {
        return DataDirectory.openReadOnly(path);
    }

    protected abstract void run(DataDirectory directory) throws IOException;

    @Override
    public final Integer call() {
        checkUsage();
        String variable =
                terminal.environment().getOrDefault("HEADRACE_DATA_DIR", "").strip();
        Path path = dataDir != null ? dataDir : Path.of(variable.isEmpty() ? "data" : variable);
        try (DataDirectory directory = open(path)) {
            run(directory);
            return 0;
        } catch (FileSystemException e) {
            String reason = e.getReason() == null ? e.getClass().getSimpleName() : e.getReason();
            throw Failure.of(
                    "Cannot use " + Text.quote(e.getFile()) + ": " + reason
                            + ". Run this as the user who runs the node.",
                    e);
        } catch (IOException e) {
            throw Failure.of(String.valueOf(e.getMessage()), e);
        }
    }

    /** Null for a topic that was deleted, or if the metadata cannot be read. */
    static @Nullable String nameOf(ClusterImage image, Uuid topicId) {
        Topic topic = image.topic(topicId);
        return topic == null ? null : topic.name();
    }
}
