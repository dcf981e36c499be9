package testenv

import "path/filepath"

const officeSettings = `<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Misc"><prop oor:name="ShowTipOfTheDay"><value>false</value></prop></item>
<item oor:path="/org.openoffice.Office.Common/Misc"><prop oor:name="FirstRun"><value>false</value></prop></item>
<item oor:path="/org.openoffice.Setup/Product"><prop oor:name="ooSetupLastVersion"><value>99.9</value></prop></item>
</oor:items>`

// OfficeDocument writes a flat OpenDocument file, which a test can read back as
// text, and returns the command that opens it. kind is text, spreadsheet or presentation.
func (d *Desktop) OfficeDocument(name, kind, body string) (argv []string, _ error) {
	if err := d.WriteFile(".config/libreoffice/4/user/registrymodifications.xcu", officeSettings); err != nil {
		return nil, err
	}
	const space = `="urn:oasis:names:tc:opendocument:xmlns:`
	err := d.WriteFile(name, `<?xml version="1.0"?><office:document xmlns:office`+space+`office:1.0" xmlns:text`+space+`text:1.0" xmlns:table`+
		space+`table:1.0" xmlns:draw`+space+`drawing:1.0" office:version="1.3" office:mimetype="application/vnd.oasis.opendocument.`+kind+
		`"><office:body><office:`+kind+`>`+body+`</office:`+kind+`></office:body></office:document>`)
	return []string{"soffice", "--norestore", "--nologo", filepath.Join(d.Dir, name)}, err
}
