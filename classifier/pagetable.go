package classifier

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/rfbgate/rfbgate/action"
)

// pageTable holds users' exact pages, by host and path.
type pageTable map[string][]listedPage

// listedPage applies to an address that has its parameters and fragment, among any others.
type listedPage struct {
	parameters []string
	fragment   string
	pageType   string
}

// pageKey leaves out what rarely makes another page, so that a change of
// scheme or case, "www." or a last slash does not get round the table.
func pageKey(address *action.Address) string {
	_, host, _ := strings.Cut(address.Origin, "://")
	steps := strings.FieldsFunc(strings.ToLower(unescape(address.Path)), func(char rune) bool { return char == '/' })
	return strings.TrimPrefix(host, "www.") + "/" + strings.Join(steps, "/")
}

func parameterList(query string) []string {
	var list []string
	for key, value := range parameters(query) {
		list = append(list, key+"="+strings.ToLower(value))
	}
	slices.Sort(list)
	return list
}

// typeOf returns the type of the most specific row that fits, if any.
func (t pageTable) typeOf(address *action.Address, query, fragment string) string {
	if len(t) == 0 {
		return ""
	}
	given := parameterList(query)
	found, best := "", -1
	for _, page := range t[pageKey(address)] {
		missing := slices.ContainsFunc(page.parameters, func(wanted string) bool { return !slices.Contains(given, wanted) })
		if missing || page.fragment != "" && !strings.EqualFold(page.fragment, fragment) {
			continue
		}
		// A harmless row for /index.php must not vouch for /index.php?route=login.
		exact := len(page.parameters) == len(given) && strings.EqualFold(page.fragment, fragment)
		if !exact && !slices.Contains(sensitivePageTypes, page.pageType) && pageTypeOf(address, query, fragment) != pageTypeOf(address, strings.Join(page.parameters, "&"), page.fragment) {
			continue
		}
		if score := len(page.parameters) + len(page.fragment); score > best {
			found, best = page.pageType, score
		}
	}
	return found
}

func readPageTables(files []File) (pageTable, error) {
	table := pageTable{}
	for _, file := range files {
		if err := table.read(file); err != nil {
			return nil, err
		}
	}
	return table, nil
}

var (
	urlColumns  = []string{"url", "address", "page", "page_url"}
	typeColumns = []string{"type", "page_type", "pagetype"}
)

// identifier reads "Page Type" and "password-reset" as page_type and password_reset.
func identifier(cell string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(cell), func(char rune) bool {
		return unicode.IsSpace(char) || char == '-' || char == '_'
	}), "_")
}

func columnOf(row, names []string) int {
	return slices.IndexFunc(row, func(cell string) bool { return slices.Contains(names, identifier(cell)) })
}

// findHeader returns a reader placed after the header row. The separator is
// whichever makes a header appear; rows above it are titles.
func findHeader(text string) (rows *csv.Reader, header []string) {
	for _, separator := range ",;\t|" {
		rows := csv.NewReader(strings.NewReader(text))
		rows.Comma, rows.FieldsPerRecord, rows.LazyQuotes, rows.TrimLeadingSpace = separator, -1, true, separator != '\t'
		for {
			row, err := rows.Read()
			if err != nil {
				break
			}
			if columnOf(row, urlColumns) >= 0 && columnOf(row, typeColumns) >= 0 {
				rows.LazyQuotes = false // an unclosed quote would swallow the rows below
				return rows, row
			}
		}
	}
	return nil, nil
}

func (t pageTable) read(file File) error {
	text, err := file.text()
	if err != nil {
		return err
	}
	rows, header := findHeader(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
	if rows == nil {
		return fmt.Errorf(`%s:1: got no header row, expected one with the columns "url" and "type"`, file.Name)
	}
	urlColumn, typeColumn := columnOf(header, urlColumns), columnOf(header, typeColumns)
	for {
		row, err := rows.Read()
		var malformed *csv.ParseError
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.As(err, &malformed):
			return fmt.Errorf("%s:%d: %w", file.Name, malformed.StartLine, malformed.Err)
		case err != nil:
			return fmt.Errorf("%s: %w", file.Name, err)
		}
		line, _ := rows.FieldPos(0)
		if whole := strings.TrimSpace(strings.Join(row, "")); whole == "" || whole[0] == '#' || slices.Equal(row, header) {
			continue
		}
		row = append(row, make([]string, len(header))...)
		if err := t.add(row[urlColumn], row[typeColumn]); err != nil {
			return fmt.Errorf("%s:%d: %w", file.Name, line, err)
		}
	}
}

func (t pageTable) add(rawURL, typeName string) error {
	address, err := new(Classifier).Address(rawURL)
	if err != nil {
		return err
	}
	if address.Scheme != "http" && address.Scheme != "https" || strings.Contains(address.Host+address.Path, "*") {
		return fmt.Errorf("got %.80q, expected the http or https address of one page", rawURL)
	}
	page := listedPage{pageType: identifier(typeName)}
	if !slices.Contains(PageTypes(), page.pageType) {
		return fmt.Errorf("got page type %.40q, expected one of %v", typeName, PageTypes())
	}
	rest, fragment, _ := strings.Cut(address.URL, "#")
	_, query, _ := strings.Cut(rest, "?")
	page.parameters, page.fragment = parameterList(query), fragment

	key := pageKey(address)
	for _, other := range t[key] {
		if slices.Equal(other.parameters, page.parameters) && other.fragment == page.fragment && other.pageType != page.pageType {
			return fmt.Errorf("got type %s for %.80q, which an earlier row gives as %s", page.pageType, rawURL, other.pageType)
		}
	}
	t[key] = append(t[key], page)
	return nil
}
