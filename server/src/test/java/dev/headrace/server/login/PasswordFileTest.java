package dev.headrace.server.login;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PasswordFileTest {
    @TempDir
    private Path directory;

    private String read(String content) throws IOException {
        return PasswordFile.read("--file", Files.writeString(directory.resolve("password"), content));
    }

    @Test
    void onlyAByteOrderMarkAndAFinalLineEndAreDropped() throws IOException {
        assertThat(read(" sésame ")).isEqualTo(" sésame ");
        assertThat(read("sesame\n")).isEqualTo("sesame");
        assertThat(read("sesame\r\n")).isEqualTo("sesame");
        assertThat(read("\uFEFFsesame\r\n")).isEqualTo("sesame");
    }

    @Test
    void whatCannotBeAPasswordIsRefusedWithoutBeingShown() throws IOException {
        Path latin = Files.writeString(directory.resolve("latin"), "sésame", ISO_8859_1);

        assertThatThrownBy(() -> read("\n")).hasMessageContainingAll("--file", "is empty");
        assertThatThrownBy(() -> read("sesame\0")).hasMessageContaining("NUL").hasMessageNotContaining("sesame");
        for (String lines : new String[] {"sesame\n\n", "\nsesame", "sesame\r", "sesame\nmore\n"}) {
            assertThatThrownBy(() -> read(lines))
                    .hasMessageContaining("more than one line")
                    .hasMessageNotContaining("sesame");
        }
        assertThatThrownBy(() -> read("x".repeat(1025))).hasMessageContaining("over 1024 bytes");
        assertThatThrownBy(() -> PasswordFile.read("--file", latin)).hasMessageContaining("not UTF-8");
        assertThatThrownBy(() -> PasswordFile.read("--file", directory.resolve("none")))
                .hasMessageContaining("does not exist");
        assertThatThrownBy(() -> PasswordFile.read("--file", directory)).hasMessageContaining("cannot be read");
    }
}
