package dev.headrace.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipFile;

/**
 * Which of the nested jars may hold a file, so that a jar is opened only when it is needed. The build writes it: one line
 * for each jar, in class path order, with its name and then its keys, all separated by tabs.
 */
final class JarIndex {
    static final String FILE = "index";

    private static final String RELEASES = "META-INF/versions/";

    private final Map<String, List<NestedJar>> jarsByKey = new HashMap<>();

    JarIndex(String text) {
        for (String line : text.split("\n", -1)) {
            String[] fields = line.split("\t", -1);
            var jar = new NestedJar(fields[0]);
            for (int i = 1; i < fields.length; i++) {
                jarsByKey.computeIfAbsent(fields[i], key -> new ArrayList<>()).add(jar);
            }
        }
    }

    List<NestedJar> mayHold(String path) {
        return jarsByKey.getOrDefault(key(path), List.of());
    }

    /** A file's directory, whichever release of Java it is for. Most jars have META-INF, so there it is the whole path. */
    private static String key(String path) {
        int releaseEnd = path.startsWith(RELEASES) ? path.indexOf('/', RELEASES.length()) : -1;
        if (releaseEnd >= 0) {
            return key(path.substring(releaseEnd + 1));
        }
        return path.startsWith("META-INF/") ? path : path.substring(0, path.lastIndexOf('/') + 1);
    }

    /** Indexes the jars that the file {@code list} names, in the directory that is the one argument. */
    public static void main(String[] arguments) throws IOException {
        Path folder = Path.of(arguments[0]);
        List<String> lines = new ArrayList<>();
        for (String name : Files.readString(folder.resolve("list")).strip().split(",", -1)) {
            try (var jar = new ZipFile(folder.resolve(name).toFile())) {
                List<String> keys = jar.stream()
                        .map(entry -> key(entry.getName()))
                        .distinct()
                        .toList();
                lines.add(name + "\t" + String.join("\t", keys));
            }
        }
        Files.writeString(folder.resolve(FILE), String.join("\n", lines), UTF_8);
    }
}
