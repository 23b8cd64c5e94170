package dev.headrace.systemtests.ecosystem;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Tag("heavy")
class SpringTest {
    @RegisterExtension
    final Site site = new Site();

    @Test
    void aTransactionalListenerRelaysEachRecordOnce(@TempDir Path directory) {
        site.endpoint().createTopics("requests");
        site.start(
                "spring",
                Application.java("SpringRelay", directory, site.endpoint().bootstrap()));

        new RelayScenario(site).check();
    }
}
