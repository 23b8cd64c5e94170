package dev.headrace.server.tls;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReloadingTest {
    private TestCertificates authority;
    private Certified first;
    private Certified second;
    private KeyFiles files;
    private Reloading<Certified> material;
    private Instant now = Instant.now();

    @BeforeEach
    void load(@TempDir Path directory) throws Exception {
        authority = new TestCertificates(directory, "authority");
        first = authority.issue("CN=first");
        second = authority.issue("CN=second");
        files = authority.writePair("node", first);
        material = new Reloading<>("the files", files.paths(), () -> files.load(now));
    }

    private void look(int times) {
        for (int i = 0; i < times; i++) {
            material.look();
        }
    }

    @Test
    void takesUpFilesOnceTheyStayTheSame() {
        authority.writePair("node", second);

        look(1);
        assertThat(material.get()).isEqualTo(first);
        look(1);
        assertThat(material.get()).isEqualTo(second);
    }

    @Test
    void keepsTheOldWhileOnlyOneFileOfThePairIsNew() throws Exception {
        Files.writeString(files.store(), Pem.of(second.chain()));
        look(2);
        assertThat(material.get()).isEqualTo(first);
        assertThat(material.failure()).contains("does not fit");

        Files.writeString(files.key(), Pem.of(second.key()));
        look(2);
        assertThat(material.get()).isEqualTo(second);
        assertThat(material.failure()).isNull();
    }

    @Test
    void stopsComplainingOnceAMissingFileIsBack() throws Exception {
        Files.delete(files.key());
        look(2);
        assertThat(material.failure()).contains("does not exist");

        authority.writePair("node", first);
        look(2);
        assertThat(material.get()).isEqualTo(first);
        assertThat(material.failure()).isNull();
    }

    @Test
    void takesUpACertificateWhenItsTimeHasCome() {
        Certified early = authority.issue("CN=early", now.plusSeconds(60), now.plusSeconds(600));
        authority.writePair("node", early);
        look(2);
        assertThat(material.get()).isEqualTo(first);

        now = now.plusSeconds(61);
        look(Reloading.LOOKS_BETWEEN_RETRIES + 1);
        assertThat(material.get()).isEqualTo(early);
    }

    @Test
    void aHandshakeUnderWayKeepsTheKeyThatItChose() {
        var keys = new ReloadingKeyManager(material);
        String before = keys.chooseEngineServerAlias("EC", null, null);
        authority.writePair("node", second);
        look(2);
        String after = keys.chooseEngineServerAlias("EC", null, null);

        assertThat(keys.getPrivateKey(before)).isEqualTo(first.key());
        assertThat(keys.getCertificateChain(after)).containsExactly(second.certificate());
        assertThat(keys.chooseEngineServerAlias("RSA", null, null)).isNull();
    }
}
