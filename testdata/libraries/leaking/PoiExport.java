// A batch job builds a whole XSSFWorkbook in a local.
//
// Needs:  org.apache.poi:poi-ooxml:5.2.5
// Flags:  -Xmx64m -XX:+UseSerialGC
// Dump:   on OutOfMemoryError
// Kind:   heap
// Holder: PoiExport.export
// Says:   XSSF(Row|Workbook|Sheet)
package com.acme;

import harness.Harness;
import java.util.*;
import java.util.concurrent.*;
import org.apache.poi.xssf.usermodel.*;

public class PoiExport {
    static void export() throws Exception {
        try (XSSFWorkbook book = new XSSFWorkbook()) {
            XSSFSheet sheet = book.createSheet();
            for (int i = 0; i < 1000000; i++) {
                XSSFRow row = sheet.createRow(i);
                for (int c = 0; c < 8; c++) row.createCell(c).setCellValue(i * c);
            }
        }
    }

    public static void main(String[] a) throws Exception {
        export();
    }
}
