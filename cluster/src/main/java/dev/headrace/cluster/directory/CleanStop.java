package dev.headrace.cluster.directory;

import dev.headrace.cluster.format.Decoder;
import dev.headrace.cluster.format.Encoder;
import dev.headrace.cluster.format.FormatException;
import dev.headrace.cluster.member.Member;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Names the last run of a node that synced all its records before it ended. It names the run, so it needs no deleting:
 * once the node has registered again, or if the directory comes from a backup, it no longer matches the metadata.
 */
public final class CleanStop {
    static final String FILE_NAME = "clean-stop";

    private static final long NONE = Member.UNCLEAN;

    /** "HRCS". */
    private static final int MAGIC = 0x48524353;

    private static final int VERSION = 1;

    private CleanStop() {}

    /** The incarnation of that run. A file that cannot be read vouches for none, which is always safe. */
    public static long read(DataDirectory directory) throws IOException {
        if (Files.notExists(file(directory))) {
            return NONE;
        }
        try {
            return Decoder.decode(Files.readAllBytes(file(directory)), MAGIC, VERSION, Decoder::int64);
        } catch (FormatException e) {
            return NONE;
        }
    }

    public static void write(DataDirectory directory, long incarnation) throws IOException {
        DurableFiles.replace(
                file(directory), new Encoder(MAGIC, VERSION).int64(incarnation).finish());
    }

    static Path file(DataDirectory directory) {
        return directory.root().resolve(FILE_NAME);
    }
}
