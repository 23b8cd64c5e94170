package dev.headrace.protocol.fuzz;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What {@code scripts/fuzz} gives to Jazzer, which finds these methods by their names. */
public final class JazzerEntry {
    private static Trial trial;

    private JazzerEntry() {}

    /** Takes the target's class, and a directory to fill with its samples, which Jazzer reads afterwards. */
    public static void fuzzerInitialize(String[] arguments) throws Exception {
        FuzzTarget target = Class.forName(arguments[0])
                .asSubclass(FuzzTarget.class)
                .getConstructor()
                .newInstance();
        List<byte[]> samples = target.samples();
        for (int i = 0; i < samples.size(); i++) {
            Files.write(Path.of(arguments[1], "sample-" + i), samples.get(i));
        }
        trial = new Trial(target);
    }

    public static void fuzzerTestOneInput(byte[] input) throws Exception {
        trial.run(input);
    }
}
