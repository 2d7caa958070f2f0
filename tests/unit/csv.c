// Tables in the forms that spreadsheets save, and cells that stay text.
#include "base/csv.h"

#include <string.h>

#include "base/outfile.h"
#include "check.h"

static Text error;

// The last value of a column.
static bool read_last(const char *text, const char *name, double *value, size_t *rows) {
    CsvTable table;
    size_t column;
    error.count = 0;
    if (!write_file("t.csv", text, strlen(text), &error) || !csv_read("t.csv", &table, &error)) return false;
    *rows = table.row_count;
    bool done =
        csv_column(&table, name, &column, &error) && csv_value(&table, *rows - 1, column, value, &error);
    csv_free(&table);
    return done;
}

static void check_reads(const char *text, size_t expected_rows, double expected) {
    double value;
    size_t rows;
    if (read_last(text, "wärme", &value, &rows) && rows == expected_rows && value == expected) return;
    fprintf(stderr, "misread:\n%s\n%s\n", text, text_string(&error));
    exit(1);
}

static void check_refuses(const char *text, const char *message) {
    double value;
    size_t rows;
    if (!read_last(text, "t", &value, &rows) && strstr(error.at, message)) return;
    fprintf(stderr, "not refused with '%s':\n%s\n%s\n", message, text, text_string(&error));
    exit(1);
}

static void test_forms_of_one_table(void) {
    static const char *const forms[] = {
        "day,wärme\n1,3\n2,-1234.5\n",
        "\xef\xbb\xbfwärme,day\r\n3,1\r\n-1234.5,2",
        "day;w\xe4rme\r1;3\r2;-1234,5\r",
        "day\twärme\n1\t3\n2\t-1.234,5\n",
        "day,wärme\n1,3\n2,\"-1,234.5\"\n",
        "day,wärme\n1,3\n2,\"-1234,5\"\n",
        "day;wärme\n1;3\n2;\u22121\u00a0234,5\n",
        "sep=|\nday|wärme\n1|3\n2|-1.2345E3\n",
        "\n\n day , WÄRME \n\n1, 3\n,\n 2 , \"-1234.5\" \n\n",
        "Weather\n\nday,wärme\n1,3\n2,-1234.5\n",
        "Weather, Göttingen;;\n;;\nday;wärme;\n1;3;\n2;-1234,5;\n",
        "Station,12\n\nday,wärme\n1,3\n2,-1234.5\n",
        "# by day, in joules\nday,wärme\n1,3\n2,-1234.5\n",
        "Year,2020\nday,wärme,note\n1,3\n2,-1234.5,\"wet; \"\"very\"\",\nand cold\"\n",
        "\"\",\"wärme\"\n\"1\",3\n\"2\",-1234.5\n",
        "day, of year;wärme\n1;3,0\n2;-1234,5\n",
        "Spectrum\nwärme,400,500\n3,1,1\n-1234.5,2,2\n",
        "day,wärme,light\n,°C,µmol m-2 s-1\n1,3,0\n2,-1234.5,0\n",
        "Weather\nday;wärme;note\n[of year];(MJ/m²);-\n1;3;a\n2;-1234,5;b\n",
        "wärme\n3\n-1234.5\n",
        "wärme\n3,5\n-1234,5\n",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) check_reads(forms[i], 2, -1234.5);
}

static void test_a_first_row_of_words_is_data(void) {
    check_reads("day,wärme\nNA,NA\n2,5\n", 2, 5);
    check_reads("sex,wärme\nm,-\nf,5\n", 2, 5);
    check_reads("day,wärme\nd,12 mm\n2,5\n", 2, 5);
    check_reads("day,wärme\nd,missing\n2,5\n", 2, 5);
}

static void test_thousands_or_decimals(void) {
    check_reads("a,wärme\n1,1.234\n", 1, 1.234);
    check_reads("wärme\n1.234\n", 1, 1.234);
    check_reads("a;wärme\n0,5;1.234\n", 1, 1234);
    check_reads("a;wärme\n0,5;1,234\n", 1, 1.234);
    check_reads("a;wärme\n0.5;1.234\n", 1, 1.234);
    check_reads("a;wärme\n1;0,234\n", 1, 0.234);
    check_refuses("a;t\n1;1,234\n", "t.csv:2: 1,234 in column \"t\" could be 1234 or 1.234");
    check_refuses("a,t\n1,\"1,234\"\n", "could be");
    check_refuses("a;t\n0.5;0,5\n1;1.234\n", "t.csv:3: 1.234");
}

static void test_messages(void) {
    check_refuses("\n \n", "t.csv:1: the table is empty");
    check_refuses("1,2\n3,4\n", "t.csv:1: the table starts with numbers");
    check_refuses("a,t\n1,2,5\n2,3,5\n", "t.csv:2: this row has 3 cells, but the header on line 1 names 2");
    check_refuses("a;t\n1;2\n\n2;3;4\n3;4\n", "t.csv:4: this row has 3 cells");
    check_refuses("a,t\n1,2\n\"3,4\n5,6\n", "t.csv:3: the quote that opens a cell here is never closed");
    check_refuses("a,t\n\"x\"y,2\n", "t.csv:2: text follows the closing quote");
    check_refuses("a,b\n1,2\n", "t.csv:1: no column is named \"t\"; the header has \"a\", \"b\"");
    check_refuses("t,a,t\n1,2,3\n", "columns 1 and 3 are both named \"t\"");
    check_refuses("a,t\n\"x\ny\",2\n1\n", "t.csv:4: column \"t\" is empty");
    check_refuses("sep=;\na;t\n1;12 mm\n", "t.csv:3: \"12 mm\" in column \"t\" is not a number");
    check_refuses("a,b;t\nx,y;z\n", "both commas and semicolons");
    check_refuses("PK\3\4", "save the sheet as CSV");
}

static void test_writing(void) {
    static const char *const cells[][2] = {
        {"leaf", "leaf"},      {"-5.5", "-5.5"},     {"a,b", "\"a,b\""},        {"5\" pot", "\"5\"\" pot\""},
        {"=1+1", "'=1+1"},     {"-2+3", "'-2+3"},    {"@SUM(A1)", "'@SUM(A1)"}, {" =x", "' =x"},
        {"\t=x", "\"'\t=x\""}, {"x;=1", "\"x;=1\""},
    };
    Text out = {0};
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        out.count = 0;
        csv_text(&out, cells[i][0]);
        CHECK(strcmp(out.at, cells[i][1]) == 0);
    }
    out.count = 0;
    const double numbers[] = {12, -0.1, 1.0 / 3, 1e-7, NAN, -INFINITY};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        csv_number(&out, numbers[i]);
        text_add(&out, " ");
    }
    csv_float(&out, 0.1F);
    CHECK(strcmp(out.at, "12 -0.1 0.3333333333333333 1.0E-7 NaN -Inf 0.1") == 0);
    vec_free(&out);
}

static void random_text(char *text, size_t length) {
    static const char letters[] = "ab1,;\t\"\n '=-.";
    for (size_t i = 0; i < length; i++) text[i] = letters[lrand48() % (sizeof letters - 1)];
    text[length] = '\0';
}

static void test_round_trips(void) {
    for (int round = 0; round < 3000; round++) {
        char text[8];
        random_text(text, 1 + round % 6);
        if (strchr(" \t\n", text[0]) || strchr(" \t\n", text[strlen(text) - 1])) continue;
        double number = (drand48() - 0.5) * pow(10, round % 40 - 20), read;
        Text out = {0};
        text_add(&out, "name,value\n");
        csv_text(&out, text);
        text_add(&out, ",");
        csv_number(&out, number);
        CsvTable table;
        CHECK(csv_parse("t.csv", out.at, &table, &error) && table.row_count == 1);
        CHECK(strcmp(csv_cell(&table, 0, 0)->text, text) == 0);
        CHECK(csv_value(&table, 0, 1, &read, &error) && read == number);
        csv_free(&table);
        vec_free(&out);
    }
}

static void test_any_text_is_read_or_refused(void) {
    for (int round = 0; round < 3000; round++) {
        char text[40];
        random_text(text, round % sizeof text);
        CsvTable table;
        error.count = 0;
        CHECK(csv_parse("t.csv", text, &table, &error) ? table.column_count > 0
                                                       : !strncmp(error.at, "t.csv:", 6));
        csv_free(&table);
    }
}

int main(void) {
    srand48(1);
    test_forms_of_one_table();
    test_a_first_row_of_words_is_data();
    test_thousands_or_decimals();
    test_messages();
    test_writing();
    test_round_trips();
    test_any_text_is_read_or_refused();
    vec_free(&error);
    return 0;
}
