package dev.headrace.storage;

import java.io.IOException;

/** A segment does not hold what was written to it. */
final class CorruptSegmentException extends IOException {
    private final transient Segment segment;
    private final transient Finding finding;

    CorruptSegmentException(Segment segment, Mark at, String problem) {
        this(segment, new Finding(Finding.Kind.CORRUPTION, segment.path(), at.position(), at.offset(), problem));
    }

    private CorruptSegmentException(Segment segment, Finding finding) {
        super(finding.describe());
        this.segment = segment;
        this.finding = finding;
    }

    Segment segment() {
        return segment;
    }

    Finding finding() {
        return finding;
    }

    Damage damage() {
        return new Damage(finding.describe(), segment.id());
    }
}
