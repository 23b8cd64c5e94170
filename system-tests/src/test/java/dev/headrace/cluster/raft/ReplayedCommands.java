package dev.headrace.cluster.raft;

import dev.headrace.cluster.Command;
import dev.headrace.cluster.directory.DataDirectory;
import dev.headrace.cluster.format.CommandFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Shows tests what a start replays. It is in this package to use the product's reader of the Raft log. */
public final class ReplayedCommands {
    private ReplayedCommands() {}

    /** The commands after the latest snapshot, which must exist. */
    public static List<Command<?>> of(DataDirectory directory) throws IOException {
        RaftLayout layout = RaftLayout.of(directory);
        var snapshots = new Snapshots(layout);
        if (!snapshots.load().isFormed()) {
            throw new IOException(directory.root() + " has no snapshot");
        }
        var commands = new ArrayList<Command<?>>();
        for (SegmentFile segment : SegmentFile.listIn(layout.segments())) {
            for (var entry : segment.read().entries()) {
                if (entry.hasStateMachineLogEntry() && entry.getIndex() > snapshots.index()) {
                    commands.add(CommandFormat.decode(
                            entry.getStateMachineLogEntry().getLogData().toByteArray()));
                }
            }
        }
        return commands;
    }
}
